"""Exact tables of pools, rules and draws, beside icepool. Both use one thread."""

import argparse
import math
import multiprocessing
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial

import icepool
from flint import fmpz_poly

from harness import Job, Measured, Row, against, check_digest, exact_table, require

ATTACKS = (
    "repeat(2, let r = d20; if r == 20 then 4d6+4 else if r > 1 and r+7 >= @AC then 2d6+4 else 0)"
)
SWEEP_NAME, SWEEP = "two attacks, AC=12..22", Job("table", ATTACKS, exact=True, set=["AC=12..22"])

# Dice, sides, dice kept, and the milliseconds allowed.
BEYOND_ICEPOOL = [(100, 100, 50, 20), (1000, 6, 500, 200)]

# Counts by total, and what they are out of.
Table = tuple[dict[int, int], int]
Work = Callable[[], list[icepool.Die]]


def timed(work: Work) -> tuple[float, list[Table]]:
    start = time.perf_counter()
    dice = work()
    seconds = time.perf_counter() - start
    return seconds, [(dict(die.items()), die.denominator()) for die in dice]


def uncached(work: Work) -> tuple[float, list[Table]]:
    """icepool remembers its results, so each run gets a process of its own."""
    runs: list[tuple[float, list[Table]]] = []
    while len(runs) < 3 and not (runs and runs[0][0] > 1):
        with multiprocessing.get_context("fork").Pool(1) as process:
            runs.append(process.apply(timed, [work]))
    return min(runs, key=lambda run: run[0])


@dataclass(frozen=True)
class Contest:
    """A table, icepool's way to it, and pipsum's targets."""

    formula: str
    work: Work
    factor: float
    megabytes: int
    at_most: int | None = None

    @property
    def name(self) -> str:
        return self.formula if self.at_most is None else f"{self.formula}, up to {self.at_most}"

    def by_icepool(self) -> tuple[float, Table]:
        seconds, [(counts, whole)] = uncached(self.work)
        last = max(counts) if self.at_most is None else self.at_most
        return seconds, ({total: ways for total, ways in counts.items() if total <= last}, whole)


def within(row: Row, ours: Measured, megabytes: int) -> Row:
    met = row.met and ours.peak_mb <= megabytes
    return replace(row, met=met, target=f"{row.target}, {megabytes} MB")


def beside_icepool(contest: Contest) -> Row:
    ours = exact_table(contest.formula, contest.at_most).measure()
    seconds, (counts, whole) = contest.by_icepool()
    check_digest(contest.name, ours, min(counts), counts.values(), whole)
    row = against(contest.name, ours, "icepool", seconds, contest.factor)
    return within(row, ours, contest.megabytes)


def kept(dice: int, sides: int, end: str, keep: int) -> list[icepool.Die]:
    pool = icepool.d(sides).pool(dice)
    return [(pool.highest(keep) if end == "kh" else pool.lowest(keep)).sum()]


def mixed_pool() -> list[icepool.Die]:
    return [icepool.Pool({icepool.d(sides): 5 for sides in (6, 8, 10, 12)}).highest(10).sum()]


def roll_and_keep() -> list[icepool.Die]:
    """A depth of 14 makes every total up to 150 exact."""
    return [icepool.d10.explode(depth=14).pool(10).highest(5).sum()]


def hand_of_cards() -> list[icepool.Die]:
    return [icepool.Deck(range(1, 14), times=8).deal(20).sum()]


def two_attacks(damage: Callable[[int], icepool.Die]) -> list[icepool.Die]:
    def attack(armour: int, face: int) -> icepool.Die | int:
        return damage(4) if face == 20 else damage(2) if face > 1 and face + 7 >= armour else 0

    return [2 @ icepool.d20.map(partial(attack, armour), star=False) for armour in range(12, 23)]


def attacks_as_written() -> list[icepool.Die]:
    return two_attacks(lambda dice: dice @ icepool.d6 + 4)


def attacks_with_damage_shared() -> list[icepool.Die]:
    return two_attacks(cache(lambda dice: dice @ icepool.d6 + 4))


def sweep() -> Iterator[Row]:
    name, ours = SWEEP_NAME, SWEEP.measure()
    seconds, tables = uncached(attacks_as_written)
    for output, (counts, whole) in zip(ours.answer, tables, strict=True):
        out_of = int(output["denominator"])
        got = {row["total"]: Fraction(int(row["count"]), out_of) for row in output["rows"]}
        wanted = {total: Fraction(count, whole) for total, count in counts.items()}
        require(got == wanted, name)
    yield within(against(name, ours, "icepool", seconds, 50), ours, 50)
    seconds, _ = uncached(attacks_with_damage_shared)
    yield Row(name, ours.seconds, "icepool, with the damage dice computed once", seconds)


def highest_by_flint(dice: int, sides: int, keep: int) -> list[int]:
    """Sums over the face of the lowest die kept and the number of dice above it."""
    total = fmpz_poly()
    for face in range(1, sides + 1):
        higher, part = fmpz_poly([0] + [1] * (sides - face)), fmpz_poly()
        lower = [(face - 1) ** below for below in range(dice - keep + 1)]
        for above in reversed(range(keep)):
            ways, choices = 0, 1
            for below, power in enumerate(lower):
                ways += choices * power
                choices = choices * (dice - above - below) // (below + 1)
            part = part * higher + math.comb(dice, above) * ways
        total += part.left_shift(keep * (face - 1))
    return [int(count) for count in total.coeffs()]


def beyond_icepool(dice: int, sides: int, keep: int, milliseconds: int) -> Iterator[Row]:
    """icepool is too slow for these, so FLINT checks the answers."""
    counts = highest_by_flint(dice, sides, keep)
    for end, wanted in [("kh", counts), ("kl", counts[::-1])]:
        formula = f"{dice}d{sides}{end}{keep}"
        ours = exact_table(formula).measure()
        check_digest(formula, ours, keep, wanted, sides**dice)
        met, note = ours.seconds * 1e3 < milliseconds, f"{ours.peak_mb:.0f} MB"
        row = Row(formula, ours.seconds, target=f"{milliseconds} ms", met=met, note=note)
        yield within(row, ours, 100)


def contests() -> Iterator[Contest]:
    for dice, sides, keep, factor in [(20, 20, 10, 500), (100, 10, 50, 1000), (1000, 20, 10, 1000)]:
        for end in ["kh", "kl"]:
            work = partial(kept, dice, sides, end, keep)
            yield Contest(f"{dice}d{sides}{end}{keep}", work, factor, 100)
    yield Contest("{5d6+5d8+5d10+5d12}kh10", mixed_pool, 50, 100)
    yield Contest("10d10!!kh5", roll_and_keep, 50, 100, at_most=150)
    yield Contest("draw(20, {1..13:8})", hand_of_cards, 50, 50)


def run(_: argparse.Namespace) -> Iterator[Row]:
    yield from map(beside_icepool, contests())
    for pool in BEYOND_ICEPOOL:
        yield from beyond_icepool(*pool)
    yield from sweep()
