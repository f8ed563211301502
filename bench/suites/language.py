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

# The best set or run, as the rulebook of CthulhuTech has it.
SET_OR_RUN = """
def run(p, top) = if count(p == top) == 0 then 0 else 1 + run(p, top - 1)
def run_score(n, top) = if n < 3 then 0 else n * top - n * (n - 1) / 2
def score(p) = highest({
  max(face * count(p == face), run_score(run(p, face), face)) for face in unique(p)
})
score((@dice)d10)
"""

RANKS_AND_SUITS = """
def deck = {(rank: rank, suit: suit) for rank in {1..13} for suit in {1..4}}
let hand = draw(@cards, deck); 100 * highest(sets(hand.rank)) + highest(sets(hand.suit))
"""

# With no `where`, so that each of the 4,000 combinations for a value of `partial` is worked out.
TIERS = """
set size = 6, 8, 10, 12
set partial = 1..{most}
set hit = 1..25
set critical = 1..40
def result = let r = 2d(@size);
  if r < @partial then 0 else if r < @hit then 1 else if r < @critical then 2 else 3
find least distance(result, d{{0:10, 1:25, 2:45, 3:20}})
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


def pool_rules() -> Iterator[Row]:
    for dice in 10, 20:
        question = ask(["table"], SET_OR_RUN, exact=True, dice=dice)
        work = partial(games_by_icepool.best_set_or_run, dice)
        yield beside_icepool(f"CthulhuTech with {dice}d10, exact", question, work, 10)[0]
    for cards in 5, 13:
        question = ask(["table"], RANKS_AND_SUITS, exact=True, cards=cards)
        work = partial(games_by_icepool.ranks_and_suits, cards)
        yield beside_icepool(f"the ranks and suits of {cards} cards, exact", question, work, 10)[0]


def monopoly() -> Row:
    ours = ask(["table"], example("monopoly")).measure()
    # Project Euler's problem 84 gives the likeliest three squares, and their shares.
    likeliest = sorted(ours.answer["rows"], key=lambda row: -row["p"])[:3]
    found = [(row["total"], round(100 * row["p"], 1)) for row in likeliest]
    require(found == [(10, 6.2), (24, 3.2), (0, 3.1)], "Monopoly")
    return Row("Monopoly's long run, float", ours.seconds, target="50 ms", met=ours.seconds < 0.05)


def searches() -> Iterator[Row]:
    small, large = (ask(["table"], TIERS.format(most=n), exact=True).measure() for n in (25, 250))
    # 2d10 gives 10, 26, 43 and 21 of 100, which is two rolls from the shares that are wanted.
    best = {"size": 10, "partial": 6, "hit": 10, "critical": 15}
    for found in small.answer, large.answer:
        require((found["parameters"], found["value_fraction"]) == (best, "1/50"), "the best tiers")
    work, met = "find over 100,000 combinations", small.seconds < 1
    yield Row(work, small.seconds, target="1 s", met=met, note=f"{small.peak_mb:.0f} MB")
    work, met = "ten times as many", large.peak_mb < 1.1 * small.peak_mb
    yield Row(work, large.seconds, target="no more memory", met=met, note=f"{large.peak_mb:.0f} MB")


def sampled_risk() -> Row:
    command, risk = ["prob", 'battle(10, 10) == "attacker"'], example("risk")
    truth = ask(command, risk).measure().answer["p"]
    ours = ask([*command, "--sample=1000000", "--seed=1"], risk).measure()
    require(abs(ours.answer["p"] - truth) < ours.answer["p_high"] - ours.answer["p_low"], "Risk")
    work = "a million plays of Risk, 10 a side"
    return Row(work, ours.seconds, target="1 s", met=ours.seconds < 1)


def run(options: argparse.Namespace) -> Iterator[Row]:
    if options.language:
        yield from each_case(options.language)
    yield from scans()
    yield from pool_rules()
    yield from searches()
    yield sampled_risk()
    yield monopoly()
