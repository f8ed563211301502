"""Random dice notation. Most of it is valid, and the rest tries the errors."""

from collections.abc import Callable
from random import Random

PARAMETERS = {"n": 3, "dc": 11}
DIALECTS = ["roll20", "foundry", "avrae", "rpg-dice-roller"]
COMPARISONS = ["=", "==", "!=", "<", "<=", ">", ">="]


class Chooser:
    """Seeded choices, under names short enough to stand inside a template."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.between = random.randint

    def word(self, words: str) -> str:
        """One of the words, where `_` is none."""
        return self.random.choice(words.split()).replace("_", "")

    def one_of(self, *makers: tuple[float, Callable[[], str]]) -> str:
        """Runs one maker, picked by its weight."""
        weights = [weight for weight, _ in makers]
        return self.random.choices(makers, weights)[0][1]()

    def several(self, make: Callable[[], str], least: int, most: int, glue: str = ", ") -> str:
        return glue.join(make() for _ in range(self.between(least, most)))


class Formulas(Chooser):
    """`is_large` adds the wide dice and large counts for which the engine has other methods."""

    def __init__(self, random: Random, is_large: bool) -> None:
        super().__init__(random)
        self.is_large = is_large
        self.names: list[str] = []

    def formula(self) -> str:
        text = self.expression(self.random.choice([0, 0, 1, 1, 1, 2, 2, 3]))
        return self.one_of(
            (40, lambda: text),
            (1, lambda: f"{self.word('/r !roll /gmroll')} {text}{self.word('_ #hit [fire]')}"),
            (1, lambda: text.upper().replace("-", "−").replace("*", "×").replace(">=", "≥")),
            (1, lambda: f"/r {text} {self.word('fire adv kh3 1d6 /*x*/')}"),
            (2, lambda: self.mistyped(text)),
        )

    def mistyped(self, text: str) -> str:
        at = self.between(0, len(text) - 1)
        return text[:at] + self.word("_ _ ( ) { , d ! k 0 >") + text[at + self.between(0, 1) :]

    def expression(self, depth: int) -> str:
        if depth == 0:
            return self.one_of((8, self.term), (2, self.group), (1, self.draw), (1, self.sum))

        def part() -> str:
            return self.operand(depth - 1)

        return self.one_of(
            (6, lambda: f"{part()} {self.word('+ + -')} {part()}"),
            (2, lambda: f"{part()}{self.word('+ - * / // %')}{part()}"),
            (4, lambda: f"{part()} {self.word('* / // % + -')} {self.word('2 3 7 10 1.5 (0-2)')}"),
            (1, lambda: f"{self.word('- 2* 100- 60/ 2^')}{part()}"),
            (0.5, lambda: f"({part()}){self.word('^2 **3 ^0')}"),
            (2, lambda: f"{self.word('floor ceil round trunc')}({part()}/{self.between(2, 5)})"),
            (1, lambda: f"{self.word('abs abs sign')}({part()} - {part()})"),
            (2, lambda: f"{self.word('min max')}({self.several(part, 1, 3)})"),
            (2, lambda: self.condition(depth - 1)),
            (3, lambda: self.choice(depth - 1)),
            (4, lambda: self.naming(depth)),
            (2, lambda: f"repeat({self.count() or 2}, {self.expression(depth - 1)})"),
        )

    def operand(self, depth: int) -> str:
        if self.names and self.random.random() < 0.6:
            return self.random.choice(self.names)
        if depth > 0:
            return f"({self.expression(depth)})"
        return self.one_of(
            (5, lambda: self.expression(0)),
            (3, lambda: self.dice()[0]),
            (1, lambda: self.word("0 1 2 5 12 @n @{dc} ?{Bonus|2} [[d4]]")),
        )

    def condition(self, depth: int) -> str:
        def comparison() -> str:
            right = self.one_of((3, lambda: str(self.between(1, 14))), (1, lambda: self.operand(0)))
            return f"{self.operand(depth)} {self.random.choice(COMPARISONS)} {right}"

        return self.one_of(
            (5, comparison),
            (2, lambda: f"{comparison()} {self.word('and or')} {comparison()}"),
            (1, lambda: f"not {comparison()}"),
        )

    def choice(self, depth: int) -> str:
        otherwise = self.one_of((4, lambda: self.operand(depth)), (1, lambda: self.choice(0)))
        return f"if {self.condition(0)} then {self.operand(depth)} else {otherwise}"

    def naming(self, depth: int) -> str:
        name, value = f"v{chr(ord('a') + len(self.names))}", self.operand(0)
        self.names.append(name)
        body = self.expression(depth if len(self.names) < 3 else max(1, depth - 1))
        self.names.pop()
        return f"let {name} = {value}; {body}"

    def count(self) -> str:
        return self.one_of(
            (10, lambda: self.word("_ 1 2 2 3 3 4 4 5 6")),
            (1, lambda: self.word("0 8 10 (d4) (2d3) (d3-1) (@n) [[d2]] (d2!) (3/2)")),
            (bool(self.names), lambda: f"(abs({self.random.choice(self.names)})%4)"),
            (6 * self.is_large, lambda: self.word("12 20 30 50 100 300 1000 2000 (d20) (d100)")),
        )

    def faces(self) -> str:
        def face() -> str:
            low = self.between(-2, 6)
            span = self.one_of((3, lambda: ""), (1, lambda: f"..{low + self.between(1, 6)}"))
            return f"{low}{span}{self.word('_ _ :2 :3 :12')}"

        return f"{{{self.several(face, 2, 4, ',')}}}"

    def dice(self) -> tuple[str, int]:
        """With about the highest face, for tests that some dice pass."""
        sides = self.one_of(
            (14, lambda: self.word("2 3 4 4 5 6 6 6 6 8 10 10 12 20")),
            (2, lambda: self.word("1 F F.1 % (d4+1) (2d3) @n [-1..2]")),
            (2, self.faces),
            (12 * self.is_large, lambda: self.word("30 64 100 100 257 1000 5000 100000 1000000")),
        )
        return f"{self.count()}d{sides}", int(sides) if sides.isdigit() else 3

    def sum(self) -> str:
        def large() -> str:
            count = self.word("_ _ 3 40 1000 20000 1000000")
            return f"{count}d{self.word('2 6 6 20 100 9973 1000000 1000000000 F {0,0,1,5}')}"

        part = large if self.is_large else lambda: self.dice()[0]
        return part() + self.several(lambda: self.word("+ + + - +2*") + part(), 0, 4, "")

    def term(self) -> str:
        dice, top = self.dice()
        count = self.random.choice([0, 1, 1, 1, 1, 2, 2, 3])
        modifiers = "".join(self.modifier(top) for _ in range(count))
        return dice + modifiers + (self.scoring(top) if self.random.random() < 0.3 else "")

    def high(self, top: int) -> str:
        face = self.between(max(2, top - top // 3), max(2, top))
        return self.one_of(
            (12, lambda: self.random.choice([f">={face}", f">{face - 1}", f"={face}"])),
            (1, lambda: f">(d2+{face - 2})"),
        )

    def low(self, top: int) -> str:
        face = self.between(1, max(1, top // 3))
        return self.random.choice([f"<={face}", f"<{face + 1}", f"={face}", f"{face}"])

    def keeping(self) -> str:
        number = self.word("_ 1 1 2 2 3 (d2)" + " 5 10 25" * self.is_large)
        return self.word("kh kh kh kl kl k dl dl dh pl ph") + number

    def modifier(self, top: int) -> str:
        def maybe(test: str) -> str:
            return self.random.choice(["", test])

        return self.one_of(
            (8, self.keeping),
            (1, lambda: self.random.choice([f"k{self.high(top)}", f"p{self.low(top)}"])),
            (4, lambda: self.word("r r rr ro ro") + maybe(self.low(top))),
            (0.3, lambda: f"r1{self.word('r2 r>5 ro2')}"),
            (5, lambda: self.word("! ! ! x e xo !! !! !p !!p") + maybe(self.high(top))),
            (1, lambda: self.word("ra x1 x2") + self.high(top)),
            (2, lambda: f"{self.word('min mi max ma')}{self.between(1, top)}"),
            (1, lambda: self.word("u uo")),
            (0.3, lambda: self.word("s sa sd m")),
        )

    def scoring(self, top: int) -> str:
        return self.one_of(
            (5, lambda: self.word("_ cs") + self.high(top)),
            (2, lambda: f"{self.word('_ cs')}{self.high(top)}{self.word('f df')}{self.low(top)}"),
            (2, lambda: self.word("cf df sf") + self.low(top)),
            (1, lambda: "ms" + self.high(2 * top)),
            (2, lambda: self.word("even odd mt mt cs cf")),
        )

    def group(self) -> str:
        entries = self.one_of(
            (3, lambda: self.several(self.term, 2, 3, ",")),
            (1, lambda: f"{self.operand(0)},{self.between(1, 12)}"),
            (3, lambda: self.several(lambda: self.dice()[0], 1, 3, "+") + self.word("_ _ +2 -1")),
            (1, lambda: self.several(self.term, 2, 2, "+")),
        )
        after = self.one_of(
            (4, self.keeping),
            (1, lambda: self.high(6)),
            (1, lambda: self.keeping() + self.scoring(6)),
        )
        return f"{{{entries}}}{after}"

    def draw(self) -> str:
        decks = "{1..13:4} {1:24,0:36} {1:@n,0:(20-@n)}" + " {1..100:3} {1..1000}" * self.is_large
        deck = self.one_of((1, self.faces), (1, lambda: self.word(decks)))
        return f"draw({self.word('1 2 2 3 5 7 d3' + ' 20 40' * self.is_large)}, {deck})"
