"""Times pipsum's side of the suites with the last release's binaries and today's, in turn."""

import math
import statistics
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness import BINARIES, Row, Timer, Workload

MOST_RATIO = 1.1

# Noise only adds time, so each side keeps its best, and work that seems slower gets more rounds.
LEAST_ROUNDS, MOST_ROUNDS = 3, 15
# Long work gets fewer rounds: up to the first time in all, or the second while it seems slower.
USUAL_SECONDS, MOST_SECONDS = 1.0, 20.0


def best_times(timer: Timer, release: Path) -> tuple[float, float]:
    """Today's and the release's."""
    best, spent = {BINARIES: math.inf, release: math.inf}, 0.0
    for done in range(1, MOST_ROUNDS + 1):
        # Each goes first in turn, so that neither always meets warm caches.
        for folder in [release, BINARIES] if done % 2 else [BINARIES, release]:
            seconds = timer(folder)
            best[folder], spent = min(best[folder], seconds), spent + seconds
        is_settled = done >= LEAST_ROUNDS or spent > USUAL_SECONDS
        if spent > MOST_SECONDS or (is_settled and best[BINARIES] <= MOST_RATIO * best[release]):
            break
    return best[BINARIES], best[release]


def rows(workloads: Iterable[Workload], release: Path) -> Iterator[Row]:
    """A row of several pieces has their geometric means, and its slowest piece must hold too."""
    for work, timers in workloads:
        pairs = [best_times(timer, release) for timer in timers]
        pairs = [(today, old) for today, old in pairs if math.isfinite(old)]
        if not pairs:
            raise SystemExit(f"the release gives no answer to {work}")
        today, old = map(statistics.geometric_mean, zip(*pairs, strict=True))
        slowest, old_slowest = map(max, zip(*pairs, strict=True))
        worst = max(today / old for today, old in pairs)
        note = f"mean of {len(pairs)}; the slowest {slowest / old_slowest:.2f}, worst {worst:.2f}"
        met = today <= MOST_RATIO * old and slowest <= MOST_RATIO * old_slowest
        yield Row(work, today, peer_seconds=old, met=met, note=note if len(pairs) > 1 else "")
