"""Large games beside Storm (stormpy 2.0.0) and the last release, their spellings, and scaling.

pipsum is timed as a whole process that reads a file of examples/. Storm gets a fresh process, and
only its building and checking of the same game are timed.
"""

import argparse
import json
import math
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness import ROOT, Row, against, require
from suites.anydice import PATIENCE
from suites.games import CHASE, Question, as_released, ask, cases, example, seconds_of
from suites.pools import within

STORM = ROOT / "bench" / "games_by_storm.py"

# A spelling that is quicker than this is mostly the start of a process.
LEAST_SECONDS = 0.03


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "engine", "Cases are as for games. Those with the same `family` spell one game."
    )
    group.add_argument("--spellings", type=Path, metavar="FILE", help="cases to time")
    group.add_argument("--released", type=Path, metavar="BINARY", help="the last release")


def risk(size: int) -> Question:
    command = ["prob", "battle(@attackers, @defenders)", "--eq", "attacker"]
    return ask(command, example("risk"), attackers=size, defenders=size)


def solo_pig(goal: int) -> Question:
    return ask(["mean"], example("solo-pig"), goal=goal)


def beside_storm(game: str, size: int, question: Question, figure: str, megabytes: int) -> Row:
    ours, work = question.measure(), f"{game}.dice, {size}"
    storm: dict[str, Any] = json.loads(
        subprocess.check_output([sys.executable, STORM, game, str(size)]).splitlines()[-1]
    )
    # Storm's default iteration stops at a relative change of 1e-6.
    require(math.isclose(ours.answer[figure], storm["value"], rel_tol=1e-5), work)
    peer = f"Storm, {storm['states']} states"
    return within(against(work, ours, peer, storm["seconds"], 5), ours, megabytes)


def farkle(cap: int, released: Path | None) -> Row:
    question, work = ask(["mean"], example("farkle"), cap=cap), f"farkle.dice, {cap}"
    ours = question.measure()
    if released is None:
        return Row(work, ours.seconds, note=f"{ours.peak_mb:.0f} MB")
    theirs = ask(["stats"], as_released(question.text), cap=cap).measure(released)
    require(math.isclose(ours.answer["mean"], theirs.answer["mean"], rel_tol=1e-9), work)
    return against(work, ours, "the last release", theirs.seconds, 10)


def quotients(sides: int) -> Row:
    formula = f"let a=d{sides}; let b=d{sides}; a/b+b/a"
    ours = Question(formula, ["stats", "-", "--format", "json"]).measure()
    mean = (sides + 1) * math.fsum(1 / face for face in range(1, sides + 1)) / sides
    require(math.isclose(ours.answer["mean"], mean, rel_tol=1e-12), formula)
    note = f"{ours.peak_mb:.0f} MB"
    return Row(formula, ours.seconds, target="1 s", met=ours.seconds < 1, note=note)


def spellings(path: Path) -> Iterator[Row]:
    families: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for case in cases(path):
        seconds = seconds_of(case)
        if "family" in case:
            families[case["family"]][case["id"]] = seconds
        else:
            note = "no answer" if seconds >= PATIENCE else ""
            yield Row(case["id"], seconds, target="2 s", met=seconds < 2, note=note)
    for family, times in families.items():
        quickest, slowest = min(times.values()), max(times.values())
        spread = max(slowest, LEAST_SECONDS) / max(quickest, LEAST_SECONDS)
        note = f"{spread:.1f}x the quickest" if slowest < PATIENCE else "no answer"
        row = Row(f"slowest of {family}: {max(times, key=times.__getitem__)}", slowest, note=note)
        yield replace(row, target="within 3x", met=spread <= 3 and slowest < PATIENCE)


def scaling(name: str, smaller: Question, larger: Question) -> Row:
    less, more = smaller.measure(), larger.measure()
    time, memory = more.seconds / less.seconds, more.peak_mb / less.peak_mb
    note = f"{time:.1f}x the time, {memory:.1f}x the memory ({more.peak_mb:.0f} MB)"
    row = Row(f"{name}: ten times the states", more.seconds, note=note)
    return replace(row, target="at most 12x", met=max(time, memory) <= 12)


def run(options: argparse.Namespace) -> Iterator[Row]:
    if options.spellings:
        yield from spellings(options.spellings)
    yield beside_storm("risk", 1000, risk(1000), "p", megabytes=60)
    yield beside_storm("solo-pig", 1000, solo_pig(1000), "mean", megabytes=100)
    yield farkle(6000, options.released)
    yield quotients(1000)
    yield scaling("Risk, 632 for 200", risk(200), risk(632))
    yield scaling("solo Pig, 1000 for 316", solo_pig(316), solo_pig(1000))
    chases = (ask(["stats"], CHASE, n=seats) for seats in (10_000, 100_000))
    yield scaling("the chase, 100000 for 10000", *chases)
    pigs = (ask(["prob"], example("pig"), goal=goal) for goal in (46, 100))
    yield scaling("Pig, 100 for 46", *pigs)
