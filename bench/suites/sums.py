"""Whole tables of sums, in memory and unprinted. pipsum and every peer use one thread."""

import argparse
import math
import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import MIN_EMIN, Decimal, localcontext
from functools import partial

import gmpy2
import icepool
import numpy
import scipy.fft
from flint import fmpz_poly

from harness import (
    PIPSUM,
    Measured,
    Row,
    against,
    best_of,
    check_digest,
    pipsum,
    process_seconds,
    require,
)

MIXED = [4, 6, 8, 10, 12, 20]


def fair(sides: int) -> fmpz_poly:
    return fmpz_poly([1] * sides)


def product_tree(factors: list[fmpz_poly]) -> fmpz_poly:
    middle = len(factors) // 2
    return product_tree(factors[:middle]) * product_tree(factors[middle:]) if middle else factors[0]


def with_memory(row: Row, ours: Measured) -> Row:
    """Adds the target that peak memory is within 1.5 times the table plus 20 MB."""
    table_mb = ours.answer["bytes"] / 1e6
    met = row.met and ours.peak_mb <= 1.5 * table_mb + 20
    return replace(row, met=met, note=f"peak {ours.peak_mb:.0f} MB, table {table_mb:.1f} MB")


def beside_flint(
    name: str, formula: str, first: int, work: Callable[[], fmpz_poly], factor: float
) -> Row:
    ours = pipsum("digest", formula, exact=True)
    seconds, polynomial = best_of(work)
    check_digest(name, ours, first, polynomial.coeffs(), polynomial(1))
    return with_memory(against(name, ours, "FLINT", seconds, factor), ours)


def packed_power(count: int, sides: int) -> list[gmpy2.mpz]:
    bits = (sides**count).bit_length()
    return list(gmpy2.unpack(gmpy2.pack([1] * sides, bits) ** count, bits))


def beside_gmpy2() -> Row:
    ours = pipsum("digest", "100d100", exact=True)
    seconds, counts = best_of(partial(packed_power, 100, 100))
    check_digest("100d100", ours, 100, counts, 100**100)
    return with_memory(against("100d100", ours, "gmpy2 packed power", seconds, 40), ours)


def beside_icepool() -> Row:
    ours = pipsum("digest", "200d6", exact=True)
    seconds, die = best_of(lambda: 200 @ icepool.Die(range(1, 7)))
    check_digest("200d6", ours, 200, die.quantities(), die.denominator())
    return Row("200d6", ours.seconds, "icepool", seconds)


def exact_d6_chance(count: int, above_minimum: int) -> Decimal:
    """By inclusion and exclusion, which is quick near the ends of the table."""
    terms = range(above_minimum // 6 + 1)
    ways = sum(
        (-1) ** j * math.comb(count, j) * math.comb(above_minimum - 6 * j + count - 1, count - 1)
        for j in terms
    )
    return Decimal(ways) / Decimal(6) ** count


def beside_scipy() -> Row:
    count, rows = 1_000_000, 5_000_001
    middle, depths = [3_495_000, 3_500_000, 3_503_000], [0, 7, 100, 600]
    tails = [count + depth for depth in depths] + [6 * count - depth for depth in depths]
    ours = pipsum("digest", f"{count}d6", exact=False, sample=middle + tails)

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
    return with_memory(against("1000000d6, float", ours, peer, seconds, 4), ours)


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
    yield beside_flint("1000d6", "1000d6", 1000, lambda: fair(6) ** 1000, 4)
    yield beside_flint("10000d6", "10000d6", 10000, lambda: fair(6) ** 10000, 1.5)
    yield beside_gmpy2()
    yield beside_flint("1000d100", "1000d100", 1000, lambda: fair(100) ** 1000, 15)
    sizes = range(1, 201)
    formula = "+".join(f"d{sides}" for sides in sizes)
    yield beside_flint("d1+d2+...+d200", formula, 200, lambda: product_tree([*map(fair, sizes)]), 7)
    formula = "+".join(f"500d{sides}" for sides in MIXED)
    name = "500 each of d4, d6, d8, d10, d12, d20"
    yield beside_flint(
        name, formula, 3000, lambda: product_tree([fair(sides) ** 500 for sides in MIXED]), 25
    )
    formula = "1000d{0,0,1,1,2,5}"
    yield beside_flint(formula, formula, 0, lambda: fmpz_poly([2, 2, 1, 0, 0, 1]) ** 1000, 1.5)
    yield beside_scipy()
    yield beside_icepool()
    yield whole_process()
