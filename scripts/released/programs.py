"""Random AnyDice programs."""

from released.formulas import Chooser

FUNCTIONS = r"""
function: best N:n of ROLL:s { result: {1..N}@ROLL }
function: spread of ROLL:s { result: 1@ROLL - (#ROLL)@ROLL }
function: hits in ROLL:s from LEAST:n { result: (ROLL >= LEAST) - (ROLL = 1) }
function: pairs in ROLL:s {
  FOUND: 0
  loop P over {2..#ROLL} { if P@ROLL = (P-1)@ROLL { FOUND: FOUND + 1 } }
  result: FOUND
}
function: weigh ROLL:s {
  SUM: 0
  loop FACE over ROLL { if FACE > 3 { SUM: SUM + 2 * FACE } else { SUM: SUM - 1 } }
  result: SUM
}
function: duel A:s against B:s { result: (1@A > 1@B) + (2@A > 2@B) }
function: swap X:n under LEAST:n for OTHER:d { if X < LEAST { result: OTHER } result: X }
function: only X:n over LEAST:n { if X > LEAST { result: X } }
function: climb X:n { if X >= 4 { result: X + [climb d4] } result: X }
function: tally X:n { SEEN: SEEN + 1 result: X + SEEN }
"""

SETTINGS = [
    'set "position order" to "lowest first"',
    'set "explode depth" to 4',
    'set "maximum function depth" to 4',
]


class Programs(Chooser):
    def program(self) -> str:
        outputs = self.several(self.statement, 1, 2, "\n")
        setting = self.random.choice([*SETTINGS, *[""] * 6])
        defined = [text for text in FUNCTIONS.split("function: ")[1:] if is_called(text, outputs)]
        return "\n".join([setting, "SEEN: 0", *(f"function: {text}" for text in defined), outputs])

    def statement(self) -> str:
        value = self.value(self.between(1, 2))
        return self.one_of(
            (6, lambda: f"output {value}"),
            (1, lambda: f'loop N over {{1..3}} {{ output Nd{self.die()} + {value} named "[N]" }}'),
            (1, lambda: f"X: {value} output X {self.word('+ - * > @')} X"),
            (1, lambda: f"X: 0 loop N over {{1..5}} {{ X: [highest of X and {value}] }} output X"),
        )

    def die(self) -> str:
        plain = self.word("2 4 6 6 6 8 10 12 20 {0,0,1,2} {-1..1} {1:3,5} (2d3)")
        return self.one_of((12, lambda: plain), (1, lambda: "[explode d4]"))

    def pool(self) -> str:
        return f"{self.word('1 2 3 3 4 5 7')}d{self.die()}"

    def value(self, depth: int) -> str:
        if depth == 0:
            return self.one_of(
                (8, self.pool),
                (2, lambda: self.word("0 2 5 -3 {1..4} {3,1,2} d{} (d4)d6 -2d4")),
                (1, lambda: self.word("d100 30d20 200d6 d1000 (d20)d(d20) 1500d2")),
            )

        def part() -> str:
            return f"({self.value(depth - 1)})"

        pool, few = self.pool(), self.between(1, 4)
        return self.one_of(
            (5, lambda: f"{part()} {self.word('+ + - * / = != < >= & |')} {part()}"),
            (1, lambda: f"{self.word('- ! # 2d d')}{part()}"),
            (1, lambda: f"[absolute {part()} - {few}] ^ 2"),
            (2, lambda: f"{self.word('1 2 {1,3} {2..4}')}@{pool}"),
            (3, lambda: f"[{self.word('highest lowest middle')} {few} of {pool}]"),
            (1, lambda: f"[{self.word('highest lowest')} {5 * few} of {self.word('40d6 25d30')}]"),
            (2, lambda: f"[{self.word('highest lowest')} of {part()} and {part()}]"),
            (1, lambda: f"[count {{{few}, 6}} in {pool}]"),
            (1, lambda: f"[{pool} contains {few}]"),
            (1, lambda: f"[explode {part()}]"),
            (1, lambda: f"[maximum of {part()}] + 1@[{self.word('sort reverse')} {pool}]"),
            (2, lambda: f"[best {self.word('2 3 d3')} of {pool}]"),
            (4, lambda: f"[{self.random.choice(['spread of', 'pairs in', 'weigh'])} {pool}]"),
            (2, lambda: f"[hits in {pool} from {few + 1}]"),
            (2, lambda: f"[duel {pool} against {self.word('2d6 3d6 2d8')}]"),
            (2, lambda: f"[swap {part()} under {2 * few} for {part()}]"),
            (1, lambda: f"[only {part()} over {few}]"),
            (1, lambda: f"[{self.word('climb tally')} {part()}]"),
        )


def is_called(function: str, text: str) -> bool:
    return f"[{function.split()[0]} " in text
