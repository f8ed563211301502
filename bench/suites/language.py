"""What designers ask, timed as whole processes. icepool is timed only as it computes."""

import argparse
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import games_by_icepool
from harness import Row, require
from suites.games import ask, beside_icepool, cases, example, seconds_of

# Each stress die cancels one action die that is no higher.
CANCELLING = """
def cancel(s, face, action, stress) =
  (left: s.left + max(action - stress - s.spare, 0), spare: max(s.spare + stress - action, 0))
scan(cancel, 0, (@action)d6, (@stress)d6).left
"""


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("language")
    group.add_argument("--language", type=Path, metavar="FILE", help="cases, as for the games")


def each_case(path: Path) -> Iterator[Row]:
    times = {case["id"]: seconds_of(case) for case in cases(path)}
    median, slowest = statistics.median(times.values()), max(times, key=times.__getitem__)
    yield Row(f"median of {len(times)} questions", median, target="20 ms", met=median < 0.02)
    yield Row("the slowest", times[slowest], target="2 s", met=times[slowest] < 2, note=slowest)


def scans() -> Iterator[Row]:
    for action, stress in (12, 10), (30, 25):
        question = ask(["table"], CANCELLING, exact=True, action=action, stress=stress)
        work = partial(games_by_icepool.left_after_stress, action, stress)
        yield beside_icepool(f"a scan of {action}d6 and {stress}d6, exact", question, work, 50)[0]


def monopoly() -> Row:
    ours = ask(["table"], example("monopoly")).measure()
    # Project Euler's problem 84 gives the likeliest three squares, and their shares.
    likeliest = sorted(ours.answer["rows"], key=lambda row: -row["p"])[:3]
    found = [(row["total"], round(100 * row["p"], 1)) for row in likeliest]
    require(found == [(10, 6.2), (24, 3.2), (0, 3.1)], "Monopoly")
    return Row("Monopoly's long run, float", ours.seconds, target="50 ms", met=ours.seconds < 0.05)


def run(options: argparse.Namespace) -> Iterator[Row]:
    if options.language:
        yield from each_case(options.language)
    yield from scans()
    yield monopoly()
