"""Whole tables of sums, in memory and unprinted. pipsum and every peer use one thread."""

import argparse
import math
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import MIN_EMIN, Decimal, localcontext
from functools import partial

import gmpy2
import icepool
import numpy
import scipy.fft
from flint import fmpz_poly

from harness import (
    PIPSUM,
    Job,
    Measured,
    Row,
    against,
    best_of,
    check_digest,
    exact_table,
    process_seconds,
    require,
)

MIXED = [4, 6, 8, 10, 12, 20]
FOR_GMPY2, FOR_ICEPOOL, IN_FLOATS = "100d100", "200d6", 1_000_000


def fair(sides: int) -> fmpz_poly:
    return fmpz_poly([1] * sides)


def product_tree(factors: list[fmpz_poly]) -> fmpz_poly:
    middle = len(factors) // 2
    return product_tree(factors[:middle]) * product_tree(factors[middle:]) if middle else factors[0]


def writing_seconds(size: int) -> float:
    """The time to fill that many bytes of new memory, which no method can beat."""
    return best_of(partial(numpy.full, size // 8, 1, numpy.uint64))[0]


def with_memory(row: Row, ours: Measured) -> Row:
    """Adds the target that peak memory is within 1.5 times the table plus 20 MB."""
    table_mb = ours.answer["bytes"] / 1e6
    met = row.met and ours.peak_mb <= 1.5 * table_mb + 20
    stored = ours.answer["bytes"] // (2 if ours.answer["symmetric"] else 1)
    note = (
        f"1 thread, peak {ours.peak_mb:.0f} MB, table {table_mb:.1f} MB, "
        f"{writing_seconds(stored) * 1e3:.2g} ms to write the {stored / 1e6:.1f} MB stored"
    )
    return replace(row, met=met, note=note)


@dataclass(frozen=True)
class FlintContest:
    """A table, its first total, FLINT's way to it, and the ratio to reach."""

    name: str
    formula: str
    first: int
    work: Callable[[], fmpz_poly]
    factor: float


def flint_contests() -> Iterator[FlintContest]:
    for count, sides, factor in [(1000, 6, 7), (10000, 6, 5), (1000, 100, 70)]:
        name = f"{count}d{sides}"
        yield FlintContest(name, name, count, lambda n=count, s=sides: fair(s) ** n, factor)
    sizes = range(1, 201)
    formula = "+".join(f"d{sides}" for sides in sizes)
    name = "d1+d2+...+d200"
    yield FlintContest(name, formula, 200, lambda: product_tree([*map(fair, sizes)]), 18)
    formula = "+".join(f"500d{sides}" for sides in MIXED)
    name = "500 each of d4, d6, d8, d10, d12, d20"
    yield FlintContest(
        name, formula, 3000, lambda: product_tree([fair(sides) ** 500 for sides in MIXED]), 70
    )
    formula = "1000d{0,0,1,1,2,5}"
    yield FlintContest(formula, formula, 0, lambda: fmpz_poly([2, 2, 1, 0, 0, 1]) ** 1000, 4)


def beside_flint(contest: FlintContest) -> Row:
    ours = exact_table(contest.formula).measure()
    seconds, polynomial = best_of(contest.work)
    check_digest(contest.name, ours, contest.first, polynomial.coeffs(), polynomial(1))
    return with_memory(against(contest.name, ours, "FLINT", seconds, contest.factor), ours)


def packed_power(count: int, sides: int) -> list[gmpy2.mpz]:
    bits = (sides**count).bit_length()
    return list(gmpy2.unpack(gmpy2.pack([1] * sides, bits) ** count, bits))


def beside_gmpy2() -> Row:
    ours = exact_table(FOR_GMPY2).measure()
    seconds, counts = best_of(partial(packed_power, 100, 100))
    check_digest(FOR_GMPY2, ours, 100, counts, 100**100)
    return with_memory(against(FOR_GMPY2, ours, "gmpy2 packed power", seconds, 65), ours)


def beside_icepool() -> Row:
    ours = exact_table(FOR_ICEPOOL).measure()
    seconds, die = best_of(lambda: 200 @ icepool.Die(range(1, 7)))
    check_digest(FOR_ICEPOOL, ours, 200, die.quantities(), die.denominator())
    return Row(FOR_ICEPOOL, ours.seconds, "icepool", seconds)


def exact_d6_chance(count: int, above_minimum: int) -> Decimal:
    """By inclusion and exclusion, which is quick near the ends of the table."""
    terms = range(above_minimum // 6 + 1)
    ways = sum(
        (-1) ** j * math.comb(count, j) * math.comb(above_minimum - 6 * j + count - 1, count - 1)
        for j in terms
    )
    return Decimal(ways) / Decimal(6) ** count


def beside_scipy() -> Row:
    count, rows = IN_FLOATS, 5_000_001
    middle, depths = [3_495_000, 3_500_000, 3_503_000], [0, 7, 100, 600]
    tails = [count + depth for depth in depths] + [6 * count - depth for depth in depths]
    ours = Job("digest", f"{count}d6", exact=False, sample=middle + tails).measure()

    def by_fft() -> numpy.ndarray:
        size = scipy.fft.next_fast_len(rows, real=True)
        return numpy.asarray(
            scipy.fft.irfft(scipy.fft.rfft([1 / 6] * 6, size) ** count, size)[:rows]
        )

    seconds, chances = best_of(by_fft)
    require(ours.answer["rows"] == rows, "rows of 1000000d6")
    with localcontext(Emin=MIN_EMIN):
        wanted = [(Decimal(chances[total - count]), 1e-6) for total in middle]
        wanted += [(exact_d6_chance(count, depth), 1e-12) for depth in depths] * 2
        for got, (want, tolerance) in zip(ours.answer["sample"], wanted, strict=True):
            require(abs(Decimal(got) / want - 1) < tolerance, f"1000000d6: {got} against {want}")
    peer = f"scipy rfft power ({numpy.mean(chances <= 0):.0%} of its rows are 0 or less)"
    return with_memory(against("1000000d6, float", ours, peer, seconds, 10), ours)


def whole_process() -> Row:
    ours, nothing = process_seconds([[PIPSUM, "3d6"], [shutil.which("true") or "true"]], runs=201)
    note = f"{(ours - nothing) * 1e3:.2f} ms longer"
    return Row(
        "`pipsum 3d6`, whole process",
        ours,
        "`true`",
        nothing,
        "2 ms longer",
        ours - nothing <= 2e-3,
        note,
    )


def run(_: argparse.Namespace) -> Iterator[Row]:
    yield from map(beside_flint, flint_contests())
    yield beside_gmpy2()
    yield beside_scipy()
    yield beside_icepool()
    yield whole_process()
