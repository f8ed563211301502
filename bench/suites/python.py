"""The Python package, on one thread: reading a formula and answering it, beside the same in Rust
and beside Python's other ways to the same table. Tables are computed but their rows not read."""

import argparse
import importlib
import subprocess
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from types import ModuleType
from typing import Any

import icepool
from flint import fmpz_poly

import harness
from harness import ROOT, Row, best_of, require
from suites.pools import Contest, contests
from suites.sums import MIXED, fair, product_tree

MOST_OVERHEAD = 10e-6


def install() -> ModuleType:
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--force-reinstall", ROOT], check=True)
    importlib.invalidate_caches()
    return importlib.import_module("pipsum")


def overheads(roll: Callable[[str], Any]) -> Iterator[Row]:
    """Each row is two calls, `Roll` and a method, which together are held to the target of one."""
    for method, formula, options, agrees in [
        ("mode", "3d6", {}, lambda ours, rust: ours == rust[0]["mode"]),
        ("prob", "3d6", {"at_least": 15}, lambda ours, rust: ours == float(rust[0]["p"])),
        (
            "prob",
            "4d6kh3 + 2",
            {"at_least": 15, "exact": True},
            lambda ours, rust: ours == Fraction(rust[0]["p_fraction"]),
        ),
        ("stats", "3d6", {}, lambda ours, rust: ours.variance == rust[0]["variance"]),
        ("table", "3d6", {"exact": True}, lambda ours, rust: len(ours) == rust["rows"]),
    ]:
        yield overhead(roll, method, formula, options, agrees)


def overhead(
    roll: Callable[[str], Any],
    method: str,
    formula: str,
    options: dict[str, Any],
    agrees: Callable[[Any, Any], bool],
) -> Row:
    rust = harness.pipsum("digest" if method == "table" else method, formula, **options)
    seconds, answer = best_of(lambda: getattr(roll(formula), method)(**options), budget=0.05)
    arguments = ", ".join(f"{name}={value}" for name, value in options.items())
    work = f'`Roll("{formula}").{method}({arguments})`'
    require(agrees(answer, rust.answer), work)
    extra = seconds - rust.seconds
    note = f"{extra * 1e6:.1f} µs longer"
    return Row(work, seconds, "Rust", rust.seconds, "10 µs longer", extra < MOST_OVERHEAD, note)


def beside_flint(
    roll: Callable[[str], Any], name: str, formula: str, peer: Callable[[], Any], factor: float
) -> Row:
    seconds, table = best_of(lambda: roll(formula).table(exact=True))
    peer_seconds, polynomial = best_of(peer)
    require(table.counts == [int(count) for count in polynomial.coeffs() if count], name)
    met = peer_seconds >= factor * seconds
    return Row(name, seconds, "FLINT", peer_seconds, f"{factor:g}x", met)


def beside_icepool(roll: Callable[[str], Any]) -> Iterator[Row]:
    peer_seconds, die = best_of(lambda: 200 @ icepool.Die(range(1, 7)))
    seconds, table = best_of(lambda: roll("200d6").table(exact=True))
    require(dict(zip(table, table.counts, strict=True)) == dict(die.items()), "200d6")
    yield Row("200d6", seconds, "icepool", peer_seconds)
    seconds, _ = best_of(lambda: dict(roll("200d6").table(exact=True)))
    yield Row("200d6, with every row read as a Fraction", seconds, "icepool", peer_seconds)


def pool_beside_icepool(roll: Callable[[str], Any], contest: Contest) -> Row:
    seconds, table = best_of(
        lambda: roll(contest.formula).table(at_most=contest.at_most, exact=True)
    )
    peer_seconds, (counts, whole) = contest.by_icepool()
    wanted = {total: Fraction(count, whole) for total, count in counts.items()}
    require(dict(table) == wanted, contest.name)
    met = peer_seconds >= contest.factor * seconds
    return Row(contest.name, seconds, "icepool", peer_seconds, f"{contest.factor:g}x", met)


def run(_: argparse.Namespace) -> Iterator[Row]:
    pipsum = install()
    limits = pipsum.Limits(threads=1)

    def roll(formula: str) -> Any:
        return pipsum.Roll(formula, limits=limits)

    yield from overheads(roll)
    for count, sides, factor in [(1000, 6, 4), (10000, 6, 1.5), (1000, 100, 15)]:
        name = f"{count}d{sides}"
        yield beside_flint(roll, name, name, lambda n=count, s=sides: fair(s) ** n, factor)
    for name, groups, factor in [
        ("d1+d2+...+d200", [(1, sides) for sides in range(1, 201)], 7),
        ("500 each of d4, d6, d8, d10, d12, d20", [(500, sides) for sides in MIXED], 25),
    ]:
        formula = "+".join(f"{count}d{sides}" for count, sides in groups)
        yield beside_flint(
            roll, name, formula, lambda g=groups: product_tree([fair(s) ** n for n, s in g]), factor
        )
    name = "1000d{0,0,1,1,2,5}"
    yield beside_flint(roll, name, name, lambda: fmpz_poly([2, 2, 1, 0, 0, 1]) ** 1000, 1.5)
    yield from beside_icepool(roll)
    yield from (pool_beside_icepool(roll, contest) for contest in contests())
