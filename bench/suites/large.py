"""Single chances of sums too large for a table. pipsum and every peer use one thread."""

import argparse
import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

import gmpy2
import mpmath

from harness import Job, Measured, Row, against, best_of, require

BILLION = 10**9
MODULUS = 998_244_353
BILLION_D6_TOTAL = 3_499_900_000
# How many different dice, and the seconds allowed for an exact chance.
DIFFERENT_DICE = [(30, 0.2), (40, 60)]


def formula_of(sides: Sequence[int]) -> str:
    return "+".join(f"{n}d{s}" if n > 1 else f"d{s}" for s, n in Counter(sides).items())


def random_dice(count: int, seed: int, least: int = 2) -> list[int]:
    return random.Random(seed).sample(range(least, BILLION + 1), count)


def dice_of_every_scale(count: int, seed: int) -> list[int]:
    draw = random.Random(seed)
    return [round(BILLION ** draw.random()) + 1 for _ in range(count)]


def middle(sides: Sequence[int]) -> int:
    return (sum(sides) + len(sides)) // 2


def chance_of(formula: str, total: int, tail: bool = False, **options: Any) -> Job:
    """Of `total`, or of at most that."""
    return Job("prob", formula, at_least=None if tail else total, at_most=total, **options)


def require_close(work: str, ours: Measured, wanted: Any) -> None:
    with mpmath.workdps(40):
        got = mpmath.mpf(str(ours.answer[0]["p"]))
        require(abs(got / mpmath.mpf(str(wanted)) - 1) < 1e-12, f"{work}: {got} against {wanted}")


def within(work: str, ours: Measured, seconds: float, target: str) -> Row:
    note = f"{ours.peak_mb:.0f} MB"
    return Row(work, ours.seconds, target=target, met=ours.seconds < seconds, note=note)


def by_quadrature(count: int, total: int, tail: bool) -> Any:
    """The chance of `total`, or of at most that, with `count` d6."""
    with mpmath.workdps(24):
        offset = total - mpmath.mpf(7) * count / 2

        def integrand(x: Any) -> Any:
            half = mpmath.sin(x / 2)
            wave = mpmath.sin((offset + 0.5) * x) / (2 * half) if tail else mpmath.cos(offset * x)
            return (mpmath.sin(3 * x) / (6 * half)) ** count * wave

        reach = 9 / math.sqrt(count * 35 / 12)
        integral = mpmath.quad(integrand, [0, reach], method="gauss-legendre", maxdegree=5)
        return integral / mpmath.pi + (0.5 if tail else 0)


def billion_d6(tail: bool) -> tuple[str, Job]:
    work = f"float: {BILLION}d6 {'<=' if tail else '='} {BILLION_D6_TOTAL}"
    return work, chance_of(f"{BILLION}d6", BILLION_D6_TOTAL, tail, exact=False)


def beside_mpmath(tail: bool) -> Row:
    work, job = billion_d6(tail)
    ours = job.measure()
    seconds, chance = best_of(partial(by_quadrature, BILLION, BILLION_D6_TOTAL, tail))
    require_close(work, ours, chance)
    return against(work, ours, "mpmath quadrature", seconds, 20)


def hard_questions() -> Iterator[tuple[str, int]]:
    """Sums of every kind, each with a total: in the middle, deep in a tail, and by an end."""
    yield from [("100d6", 350), ("1000d6", 3500), ("10000d6", 28000), ("100d100", 9900)]
    yield from [("1000d100", 50500), ("100000d6", 200000), ("1000000d6", 3437000)]
    yield from [(f"50d{BILLION}", 20 * BILLION), (f"50d{BILLION}", 1000)]
    yield from [(formula_of(range(1, 201)), total) for total in (210, 10150)]
    yield "500d4+500d6+500d8+500d10+500d12+500d20", 26000
    yield from [("1000d{0,0,1,1,2,5}", total) for total in (1500, 4900)]
    small = random.Random(1).sample(range(20, 1000), 40)
    for large in [BILLION], [BILLION, 700_000_001]:
        for total in 3000, 10_000, 700_010_000:
            yield formula_of(large + small), total
    medium = random.Random(2).sample(range(4000, 10**6), 28)
    yield formula_of([BILLION, 999_000_001, *medium]), 5_000_000


def different_dice(sets: Sequence[list[int]]) -> Iterator[tuple[str, int]]:
    for sides in sets:
        for share in 1, 0.8, 0.5, 0.1, 0.001:
            yield formula_of(sides), int(middle(sides) * share)


def families() -> Iterator[tuple[str, Iterator[tuple[str, int]]]]:
    yield "many dice, custom dice, and dice that dwarf the rest", hard_questions()
    sets = [random_dice(50, seed) for seed in range(2)]
    yield "50 different dice of up to 10^9 faces", different_dice(sets)
    sets = [dice_of_every_scale(50, seed) for seed in range(3)]
    yield "the same, with sizes of every order of magnitude", different_dice(sets)


def slowest(work: str, questions: Iterator[tuple[str, int]]) -> Row:
    """Asks for each total and for its tail, with no word on the form of the answer."""
    runs = []
    for formula, total in questions:
        point = chance_of(formula, total).measure()
        tail = chance_of(formula, total, tail=True).measure()
        require(0 < point.answer[0]["p"] <= tail.answer[0]["p"] <= 1, f"{formula} at {total}")
        runs += [point, tail]
    seconds, peak = max(run.seconds for run in runs), max(run.peak_mb for run in runs)
    met = seconds < 5e-3 and peak < 10
    note = f"slowest of {len(runs)}; {peak:.0f} MB"
    return Row(work, seconds, target="5 ms and 10 MB", met=met, note=note)


def d6_ways(count: int, total: int) -> gmpy2.mpz:
    """Inclusion and exclusion by binary splitting."""
    above, order = total - count, count - 1

    def split(start: int, end: int) -> tuple[gmpy2.mpz, gmpy2.mpz, gmpy2.mpz]:
        if end - start == 1:
            left = above - 6 * start
            p = gmpy2.mpz((start - count) * math.perm(left, 6))
            return p, gmpy2.mpz((start + 1) * math.perm(left + order, 6)), p
        half = (start + end) // 2
        (p1, q1, t1), (p2, q2, t2) = split(start, half), split(half, end)
        return p1 * p2, q1 * q2, t1 * q2 + p1 * t2

    _, q, t = split(0, above // 6)
    return gmpy2.divexact(gmpy2.comb(above + order, order) * (q + t), q)


def many_d6() -> tuple[str, Job]:
    return "exact: 100000d6 = 350000", chance_of("100000d6", 350_000, exact=True)


def beside_gmpy2() -> Row:
    work, job = many_d6()
    ours = job.measure()
    seconds, chance = best_of(lambda: gmpy2.mpq(d6_ways(100_000, 350_000), gmpy2.mpz(6) ** 100_000))
    require(ours.answer[0]["p_fraction"] == str(chance), work)
    return against(work, ours, "gmpy2 binary splitting", seconds, 4)


def at_the_mean(count: int, exact: bool = True) -> tuple[str, Job]:
    sides = random_dice(count, seed=count, least=BILLION // 10)
    work = f"exact: {count} different dice, at the mean"
    return work, chance_of(formula_of(sides), middle(sides), exact=exact)


def exact_different_dice(count: int, seconds: float) -> Row:
    """No peer gets this far, so the fraction is checked against the float method."""
    (work, job), (_, in_floats) = at_the_mean(count), at_the_mean(count, exact=False)
    ours = job.measure()
    above, below = ours.answer[0]["p_fraction"].split("/")
    require_close(work, in_floats.measure(), Decimal(above) / Decimal(below))
    return within(work, ours, seconds, f"{seconds:g} s")


def d6_residue(count: int, total: int) -> int:
    factorials = [1] * total
    for n in range(1, total):
        factorials[n] = factorials[n - 1] * n % MODULUS

    def choose(n: int, k: int) -> int:
        return factorials[n] * pow(factorials[k] * factorials[n - k], -1, MODULUS)

    terms = range((total - count) // 6 + 1)
    ways = sum((-1) ** j * choose(count, j) * choose(total - 1 - 6 * j, count - 1) for j in terms)
    return ways * pow(6, -count, MODULUS) % MODULUS


def residue() -> tuple[str, Job]:
    work = f"modulo {MODULUS}: 1000000d6 = 3500000"
    return work, chance_of("1000000d6", 3_500_000, modulus=MODULUS)


def modulo_a_prime() -> Row:
    work, job = residue()
    ours = job.measure()
    require(int(ours.answer[0]["residue"]) == d6_residue(1_000_000, 3_500_000), work)
    return within(work, ours, 0.2, "0.2 s")


def run(_: argparse.Namespace) -> Iterator[Row]:
    yield beside_mpmath(tail=False)
    yield beside_mpmath(tail=True)
    yield from (slowest(work, questions) for work, questions in families())
    yield beside_gmpy2()
    yield from (exact_different_dice(count, seconds) for count, seconds in DIFFERENT_DICE)
    yield modulo_a_prime()
