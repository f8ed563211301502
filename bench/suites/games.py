"""Whole games beside icepool 2.1.3 and probl-cli 0.4.0.

pipsum and probl are timed as whole processes. icepool gets a fresh process for each run, and only
its computation is timed.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import games_by_icepool
from harness import PIPSUM, ROOT, TARGET, Measured, Row, against, require
from suites.anydice import PATIENCE, best
from suites.pools import Work, uncached, within

PROBL = TARGET / "probl" / "bin" / "probl"

# Two dice are passed round a table of n until one player holds both.
CHASE = """
def move = d{-1, 0:4, 1}
def turns(gap) = if gap == 0 then 0 else 1 + turns((gap + move - move) % @n)
turns(@n / 2)
"""
LARGE_STRAIGHT = """
def turn(held, throws) = let p = held + (5 - count(held))d6;
  if throws == 1 then straight(p) == 5 else best(turn(kept, throws - 1) for kept in subsets(p))
turn({}, 3)
"""

# A round is a function, so that probl works out each pairing of dice only once.
RISK_IN_PROBL = """
fn won(attack, defence) {
  let ours ~ roll(attack, d6)
  let theirs ~ roll(defence, d6)
  var wins = 0
  for pair in 0..<min(attack, defence) { if ours[pair] > theirs[pair] { wins += 1 } }
  return wins
}
var a = 200
var b = 200
while a > 0 and b > 0 {
  let wins = won(min(a, 3), min(b, 2))
  a -= min(min(a, b), 2) - wins
  b -= wins
}
report if b == 0 { 1000000 } else { 0 } as "wins in a million"
"""
CHASE_IN_PROBL = """
let move = one_of([-1, 0, 0, 0, 0, 1])
var gap = 50
var turns = 0
while gap != 0 {
  let change ~ move - move
  gap = (gap + change) mod 100
  turns += 1
}
report turns
"""

# A child's peak memory starts at its parent's, so a bare interpreter is made the parent.
PEAK_OF_CHILD = """
import os, sys
print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss, file=sys.stderr)
"""

Case = dict[str, Any]


@dataclass(frozen=True)
class Question:
    """A file, and the arguments that make pipsum answer it in JSON."""

    text: str
    arguments: list[str]

    def measure(self, binary: Path = PIPSUM) -> Measured:
        command = [binary, *self.arguments]
        finished = best(command, self.text)
        if finished is None:
            raise SystemExit(f"pipsum failed, or took over {PATIENCE:g} s:\n{self.text}")
        watched = [sys.executable, "-S", "-c", PEAK_OF_CHILD, *command]
        done = subprocess.run(watched, input=self.text, capture_output=True, text=True, check=True)
        peak_mb = int(done.stderr.split()[-1]) * 1024 / 1e6
        return Measured(finished.seconds, peak_mb, json.loads(finished.printed)["outputs"][0])


def example(name: str) -> str:
    return (ROOT / "examples" / f"{name}.dice").read_text(encoding="utf-8")


def ask(command: list[str], text: str, *, exact: bool = False, **settings: int) -> Question:
    flags = ["--exact" if exact else "--float", *(f"--set={k}={v}" for k, v in settings.items())]
    return Question(text, [*command, "--file", "-", "--format", "json", *flags])


def as_released(text: str) -> str:
    """The last release has no `total`, and no names for options."""
    return re.sub(r'(?<=[( ])"\w+": ', "", text).replace("total(", "0 + (")


def risk_stats(size: int, *, exact: bool) -> Question:
    return ask(["stats", f'battle({size}, {size}) == "attacker"'], example("risk"), exact=exact)


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "games",
        "A file of cases has a JSON object on each line: `id`, pipsum's `args`, and the game as "
        "`stdin`. One whose `expect` has an `exit` is meant to be refused.",
    )
    group.add_argument("--games-large", type=Path, metavar="FILE", help="pools, beside icepool")
    group.add_argument("--games-small", type=Path, metavar="FILE", help="cases to take a median of")


def cases(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def beside_icepool(
    name: str, question: Question, work: Work, factor: float
) -> tuple[Row, Measured]:
    ours = question.measure()
    seconds, [(counts, whole)] = uncached(work)
    chances = {outcome: Fraction(count, whole) for outcome, count in counts.items() if count}
    if rows := ours.answer.get("rows"):
        out_of = int(ours.answer["denominator"])
        table = {r.get("outcome", r.get("total")): Fraction(int(r["count"]), out_of) for r in rows}
        require(table == chances, name)
    else:
        mean = sum(outcome * chance for outcome, chance in chances.items())
        require(Fraction(ours.answer["mean_fraction"]) == mean, name)
    return against(name, ours, "icepool", seconds, factor), ours


def pools(path: Path) -> Iterator[Row]:
    known, times = {case["id"]: case for case in cases(path)}, []
    for name, work in games_by_icepool.POOL_CASES.items():
        row, ours = beside_icepool(
            name, Question(known[name]["stdin"], known[name]["args"]), work, 10
        )
        times.append((row.seconds, row.peer_seconds))
        yield within(row, ours, 200)
    mine, theirs = map(statistics.geometric_mean, zip(*times, strict=True))
    yield Row("geometric mean of the pools", mine, "icepool", theirs, "100x", theirs >= 100 * mine)


def seconds_of(case: Case) -> float:
    """PATIENCE if it fails or does not finish."""
    # A refusal counts by its time too, so the shell turns its status into success.
    refusal = ["sh", "-c", '! "$@"', "sh"] if "exit" in case["expect"] else []
    finished = best([*refusal, PIPSUM, *case["args"]], case.get("stdin", ""))
    return finished.seconds if finished else PATIENCE


def small(path: Path) -> Iterator[Row]:
    times = {case["id"]: seconds_of(case) for case in cases(path)}
    median, slowest = statistics.median(times.values()), max(times, key=times.__getitem__)
    yield Row(f"median of {len(times)} small games", median, target="10 ms", met=median < 0.01)
    yield Row("the slowest", times[slowest], target="2 s", met=times[slowest] < 2, note=slowest)


def by_probl(program: str) -> tuple[float, float, float]:
    """Its time, and the mean and deviation that it prints."""
    with tempfile.NamedTemporaryFile("w", suffix=".probl") as file:
        file.write(program)
        file.flush()
        finished = best([PROBL, "run", file.name], "")
    if finished is None:
        raise SystemExit(f"probl failed:\n{program}")
    figures = re.findall(r"(?:mean|sd) ([\d,.]+)", finished.printed.decode())
    mean, deviation = (float(figure.replace(",", "")) for figure in figures)
    return finished.seconds, mean, deviation


def beside_probl(name: str, question: Question, program: str, scale: int, factor: float) -> Row:
    ours = question.measure()
    seconds, mean, deviation = by_probl(program)
    for theirs, mine in (mean, ours.answer["mean"]), (deviation, ours.answer["sd"]):
        # probl rounds figures of this size to whole numbers.
        require(abs(theirs - scale * mine) <= 0.5, name)
    return against(name, ours, "probl", seconds, factor)


def processes() -> Iterator[Row]:
    peer = games_by_icepool
    for name, question, work, factor in [
        ("Risk, 40 against 40, exact", risk_stats(40, exact=True), partial(peer.risk, 40), 1000),
        (
            "snakes and ladders, exact mean",
            ask(["stats"], example("snakes-and-ladders"), exact=True),
            peer.snakes,
            50,
        ),
        (
            "holds for a large straight, exact",
            ask(["stats"], LARGE_STRAIGHT, exact=True),
            peer.large_straight,
            5,
        ),
    ]:
        yield beside_icepool(name, question, work, factor)[0]
    risk, chase = risk_stats(200, exact=False), ask(["stats"], CHASE, n=100)
    yield beside_probl("Risk, 200 against 200", risk, RISK_IN_PROBL, 1_000_000, 3)
    yield beside_probl("the chase round 100 seats", chase, CHASE_IN_PROBL, 1, 10)

    pig = ask(["stats"], example("pig"), goal=100).measure()
    # Neller and Presser (2004) give four digits.
    require(round(pig.answer["mean"], 4) == 0.5306, "Pig")
    met = pig.seconds < 10 and pig.peak_mb * 1e6 < 2**30
    yield Row(
        "Pig to 100", pig.seconds, target="10 s, 1 GiB", met=met, note=f"{pig.peak_mb:.0f} MB"
    )


def run(options: argparse.Namespace) -> Iterator[Row]:
    if not PROBL.exists():
        install = ["cargo", "install", "--quiet", "--locked", "probl-cli@0.4.0"]
        subprocess.run([*install, "--root", PROBL.parent.parent], check=True)
    if options.games_large:
        yield from pools(options.games_large)
    if options.games_small:
        yield from small(options.games_small)
    yield from processes()
