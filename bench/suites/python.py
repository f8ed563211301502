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

from harness import ROOT, Job, Row, best_of, require
from suites.pools import Contest, contests
from suites.sums import FlintContest, flint_contests

MOST_OVERHEAD = 10e-6


def install() -> ModuleType:
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--force-reinstall", ROOT], check=True)
    importlib.invalidate_caches()
    return importlib.import_module("pipsum")


# A method, its formula and options, and whether its answer agrees with Rust's.
SMALL_QUESTIONS: list[tuple[str, str, dict[str, Any], Callable[[Any, Any], bool]]] = [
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
]


def in_rust(method: str, formula: str, options: dict[str, Any]) -> Job:
    return Job("digest" if method == "table" else method, formula, **options)


def overhead(
    roll: Callable[[str], Any],
    method: str,
    formula: str,
    options: dict[str, Any],
    agrees: Callable[[Any, Any], bool],
) -> Row:
    """Two calls, `Roll` and a method, which together are held to the target of one."""
    rust = in_rust(method, formula, options).measure()
    seconds, answer = best_of(lambda: getattr(roll(formula), method)(**options), budget=0.05)
    arguments = ", ".join(f"{name}={value}" for name, value in options.items())
    work = f'`Roll("{formula}").{method}({arguments})`'
    require(agrees(answer, rust.answer), work)
    extra = seconds - rust.seconds
    note = f"{extra * 1e6:.1f} µs longer"
    return Row(work, seconds, "Rust", rust.seconds, "10 µs longer", extra < MOST_OVERHEAD, note)


def beside_flint(roll: Callable[[str], Any], contest: FlintContest) -> Row:
    name, factor = contest.name, contest.factor
    seconds, table = best_of(lambda: roll(contest.formula).table(exact=True))
    peer_seconds, polynomial = best_of(contest.work)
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

    yield from (overhead(roll, *question) for question in SMALL_QUESTIONS)
    yield from (beside_flint(roll, contest) for contest in flint_contests())
    yield from beside_icepool(roll)
    yield from (pool_beside_icepool(roll, contest) for contest in contests())
