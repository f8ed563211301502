"""Real games at full size, beside a C program written for each alone (bench/full-size, gcc -O2).

Both are timed as whole processes, pipsum in floats, on all cores and with its default limits.
"""

import argparse
import json
import math
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import PIPSUM, ROOT, TARGET, Row, require
from suites.anydice import Finished, best
from suites.games import as_released, ask, example

FOLDER = ROOT / "bench" / "full-size"

# The default time limit, and a little more.
PATIENCE = 70.0


def timed(command: list[str | Path], text: str = "") -> Finished:
    finished = best(command, text, PATIENCE)
    if finished is None:
        raise SystemExit(f"failed, or took over {PATIENCE:g} s: {command}\n{text}")
    return finished


def asked(text: str, question: str = "mean", binary: Path = PIPSUM, **settings: int) -> Finished:
    return timed([binary, *ask([question], text, exact=False, **settings).arguments], text)


def mean_of(run: Finished) -> float:
    return float(json.loads(run.printed)["outputs"][0]["mean"])


def row_of(work: str, run: Finished) -> Row:
    return Row(work, run.seconds, note=f"{run.peak_bytes / 1e6:.0f} MB")


def at_most(row: Row, factor: float, peer: str, seconds: float) -> Row:
    met = row.seconds <= factor * seconds
    return replace(
        row, peer=peer, peer_seconds=seconds, target=f"at most {factor:g}x its time", met=met
    )


def beside_c(
    game: str, size: int, ours: Finished, factor: float, megabytes: float = math.inf
) -> Row:
    solver = TARGET / f"{game}-in-c"
    subprocess.run(["gcc", "-O2", FOLDER / f"{game}.c", "-o", solver, "-lm"], check=True)
    theirs, work = timed([solver, str(size)]), f"{game}, {size}"
    require(math.isclose(mean_of(ours), float(theirs.printed), abs_tol=1e-11), work)
    row = at_most(row_of(work, ours), factor, "C", theirs.seconds)
    if math.isinf(megabytes):
        return row
    met = row.met and ours.peak_bytes <= 1e6 * megabytes
    return replace(row, met=met, target=f"{row.target}, {megabytes:.0f} MB")


def spellings(game: str, first: Finished, **settings: int) -> Iterator[Row]:
    for path in sorted(FOLDER.glob(f"{game}-*.dice")):
        text, patience = path.read_text(encoding="utf-8"), 10 * first.seconds
        arguments = ask(["mean"], text, exact=False, **settings).arguments
        other = best([PIPSUM, *arguments], text, patience)
        if other is None:
            unfinished = Row(path.name, patience, note="no answer")
            yield at_most(unfinished, 3, "the example", first.seconds)
            continue
        require(math.isclose(mean_of(other), mean_of(first), abs_tol=1e-11), path.name)
        yield at_most(row_of(path.name, other), 3, "the example", first.seconds)


def run(options: argparse.Namespace) -> Iterator[Row]:
    yahtzee = asked(example("yahtzee-game"))
    yield beside_c("yahtzee", 13, yahtzee, 5, megabytes=500)
    stats = asked(example("yahtzee-game"), "stats")
    yield at_most(row_of("yahtzee, with the deviation", stats), 2, "the mean", yahtzee.seconds)
    yield from spellings("yahtzee", yahtzee)
    shoes = {decks: asked(example("blackjack-shoe"), decks=decks) for decks in (1, 6)}
    for decks, ours in shoes.items():
        yield beside_c("blackjack", decks, ours, 10, megabytes=500)
    yield from spellings("blackjack", shoes[1])
    yield beside_c("ur", 3, asked(example("ur"), pieces=3), 8)
    yield from spellings("ur", asked(example("ur"), pieces=2), pieces=2)
    pig = asked(example("pig"), goal=100)
    yield beside_c("pig", 100, pig, 8)
    yield from spellings("pig", pig, goal=100)
    yield beside_c("pig", 250, asked(example("pig"), goal=250), 10, megabytes=2**30 / 1e6)
    box = asked(example("shut-the-box"), tiles=12)
    row = row_of("Shut the Box, 12 tiles", box)
    if options.released:
        theirs = asked(as_released(example("shut-the-box")), "stats", options.released, tiles=12)
        require(math.isclose(mean_of(box), mean_of(theirs), rel_tol=1e-9), row.work)
        row = at_most(row, 0.1, "the last release", theirs.seconds)
    yield row
    yield from spellings("shut-the-box", box, tiles=12)
    for name in ("yatzy", "two-dice-pig", "seven-and-a-half"):
        yield row_of(f"{name}.dice", asked((FOLDER / f"{name}.dice").read_text(encoding="utf-8")))
