"""icepool's way to each answer of the games suite. A mean is given as a die with that one face."""

import itertools
from fractions import Fraction
from functools import cache

import icepool
from icepool import Die, MultisetEvaluator, Order, Vector, d, d6, d10, d20, multiset_function

# Where each ladder and snake of the classic board leads.
JUMPS = {1: 38, 4: 14, 9: 31, 21: 42, 28: 84, 36: 44, 51: 67, 71: 91, 80: 100} | {
    16: 6, 47: 26, 49: 11, 56: 53, 62: 19, 64: 60, 87: 24, 93: 73, 95: 75, 98: 78,
}  # fmt: skip

Pool = icepool.MultisetExpression
State = tuple[int, ...]


def cancelling() -> list[Die]:
    @multiset_function
    def read(action: Pool, danger: Pool) -> tuple[Die, Die]:
        left = action - danger
        return left.highest(1).sum(), left.keep_outcomes([6]).size()

    return [read(d6.pool(12), d6.pool(12)).map(lambda top, sixes: top + max(sixes - 1, 0))]


def face_to_face() -> list[Die]:
    def side(dice: int, target: int) -> Pool:
        return d20.map(lambda r: 21 if r == target else r * (r < target)).pool(dice)

    @multiset_function
    def read(a: Pool, b: Pool) -> tuple[Die, Die]:
        a, b = a.drop_outcomes([0]), b.drop_outcomes([0])
        return a.versus_all(">", b).size(), b.versus_all(">", a).size()

    return [read(side(6, 14), side(4, 12)).map(lambda mine, theirs: mine - theirs)]


def paired() -> list[Die]:
    return [d10.pool(15).sort_pair(">", d10.pool(15)).size()]


class SetsAndRuns(MultisetEvaluator):
    """Several times faster than joining icepool's own three evaluators."""

    def initial_state(self, order: Order, *_: object) -> State:
        if order != Order.Descending:
            raise icepool.UnsupportedOrder()
        return 0, 0, 0, 0

    def next_state(self, state: State, _: Order, face: int, dice: int) -> State:
        widest, run, longest, top = state
        if not dice:
            return widest, 0, longest, top
        return max(widest, dice), run + 1, max(longest, run + 1), top or face

    def final_outcome(self, state: State, *_: object) -> int:
        return state[0] * state[2] + state[3]


def sets_and_runs() -> list[Die]:
    return [SetsAndRuns().evaluate(d20.pool(20))]


class LeftAfterStress(MultisetEvaluator):
    def initial_state(self, order: Order, *_: object) -> State:
        if order != Order.Descending:
            raise icepool.UnsupportedOrder()
        return 0, 0

    def next_state(self, state: State, _: Order, __: int, action: int, stress: int) -> State:
        left, spare = state
        return left + max(action - stress - spare, 0), max(spare + stress - action, 0)

    def final_outcome(self, state: State, *_: object) -> int:
        return state[0]


def left_after_stress(action: int, stress: int) -> list[Die]:
    return [LeftAfterStress().evaluate(d6.pool(action), d6.pool(stress))]


def hunger() -> list[Die]:
    def grade(hits: int, tens: int, hungry_tens: int, hungry_ones: int) -> str:
        if hits + tens // 2 * 2 < 15:
            return "bestial" if hungry_ones else "loss"
        return "win" if tens < 2 else "messy" if hungry_tens else "critical"

    plain = d10.map(lambda r: Vector([int(r >= 6), int(r == 10), 0, 0]))
    hungry = d10.map(lambda r: Vector([int(r >= 6), int(r == 10), int(r == 10), int(r == 1)]))
    return [(20 @ plain + 10 @ hungry).map(grade, star=True)]


def symbols() -> list[Die]:
    def die(*faces: tuple[int, int], triumphs: int = 0) -> Die:
        return Die([Vector([*face, 0]) for face in faces] + [Vector([1, 0, 1])] * triumphs)

    green = die((0, 0), (1, 0), (1, 0), (2, 0), (0, 1), (0, 1), (1, 1), (0, 2))
    yellow = die((0, 0), (0, 1), *[(1, 0), (2, 0), (0, 2)] * 2, *[(1, 1)] * 3, triumphs=1)
    purple = die((0, 0), (-1, 0), (-2, 0), *[(0, -1)] * 3, (0, -2), (-1, -1))
    check = 10 @ green + 10 @ purple + 10 @ yellow
    return [check.map(lambda r: int(r[0] >= 1 and r[1] >= 3 and r[2] >= 1), star=False)]


def dominates() -> list[Die]:
    score = d6.highest(4, 3)
    return [score.pool(8).sort_pair(">", score.pool(8)).size().map(lambda wins: int(wins == 0))]


class BestSetOrRun(MultisetEvaluator):
    def initial_state(self, order: Order, *_: object) -> State:
        if order != Order.Descending:
            raise icepool.UnsupportedOrder()
        return 0, 0

    def next_state(self, state: State, _: Order, face: int, dice: int) -> State:
        length = state[0] + 1 if dice else 0
        in_run = length * face + length * (length - 1) // 2 if length >= 3 else 0
        return length, max(state[1], face * dice, in_run)

    def final_outcome(self, state: State, *_: object) -> int:
        return state[1]


def best_set_or_run(dice: int = 20) -> list[Die]:
    return [BestSetOrRun().evaluate(d10.pool(dice))]


class RanksAndSuits(MultisetEvaluator):
    """The state is the most cards of a rank, those of the present rank, and those of each suit."""

    def initial_state(self, order: Order, *_: object) -> State:
        if order != Order.Descending:
            raise icepool.UnsupportedOrder()
        return 0, 0, 0, 0, 0, 0

    def next_state(self, state: State, _: Order, card: tuple[int, int], drawn: int) -> State:
        most, alike, *suits = state
        suit = card[1]
        suits[suit] += drawn
        return max(most, alike + drawn), alike + drawn if suit else 0, *suits

    def final_outcome(self, state: State, *_: object) -> int:
        return 100 * state[0] + max(state[2:])


def ranks_and_suits(cards: int) -> list[Die]:
    deck = icepool.Deck(list(itertools.product(range(13), range(4))))
    return [RanksAndSuits().evaluate(deck.deal(cards))]


def risk(armies: int) -> list[Die]:
    @cache
    def won(attack: int, defence: int) -> Die:
        # `sort_pair` pairs wrongly when its left pool is the smaller.
        pairs = min(attack, defence)
        ours, theirs = d6.pool(attack).highest(pairs), d6.pool(defence).highest(pairs)
        return ours.sort_pair(">", theirs).size()

    def fight(a: int, b: int) -> Die | tuple[int, int]:
        if a == 0 or b == 0:
            return a, b
        return won(min(a, 3), min(b, 2)).map(lambda w: (a - min(a, b, 2) + w, b - w))

    return [Die([(armies, armies)]).map(fight, repeat="inf").map(lambda _, b: int(b == 0))]


def snakes() -> list[Die]:
    def move(square: int, roll: int) -> int:
        return square if square + roll > 100 else JUMPS.get(square + roll, square + roll)

    return [Die([icepool.mean_time_to_absorb(move, 0, d6)])]


def large_straight() -> list[Die]:
    """icepool lists the throws, and plain backward induction makes the choices."""

    @cache
    def throws(dice: int) -> Die:
        return d(6).pool(dice).expand()

    @cache
    def holding(held: tuple[int, ...], left: int) -> Fraction:
        rest = throws(5 - len(held))
        total = sum(ways * facing(tuple(sorted(held + new)), left) for new, ways in rest.items())
        return Fraction(total, rest.denominator())

    @cache
    def facing(dice: tuple[int, ...], left: int) -> Fraction | int:
        if left == 1:
            return int(dice in [(1, 2, 3, 4, 5), (2, 3, 4, 5, 6)])
        holds = {held for size in range(6) for held in itertools.combinations(dice, size)}
        return max(holding(held, left - 1) for held in holds)

    return [Die([holding((), 3)])]


# By the id of the case that asks the same of pipsum.
POOL_CASES = {
    "cancelling-12": cancelling,
    "face-to-face-6": face_to_face,
    "paired-15": paired,
    "sets-and-runs-20": sets_and_runs,
    "hunger-30": hunger,
    "symbols-30": symbols,
    "dominates-8": dominates,
    "best-set-or-run-20": best_set_or_run,
}
