"""What the suites share: timing pipsum and its peers, comparing answers, and result rows."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
BINARIES = TARGET / "release"
PIPSUM = BINARIES / "pipsum"

# As in the driver: a table's digest is its generating function at POINT, modulo PRIME.
PRIME = 2**61 - 1
POINT = 1_234_567_891

T = TypeVar("T")


@dataclass(frozen=True)
class Measured:
    """pipsum's best time in process, the process's peak memory, and the answer."""

    seconds: float
    peak_mb: float
    answer: Any


@dataclass(frozen=True)
class Row:
    """One line of results. `met` says whether `target` holds; None where there is no target."""

    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: str = ""
    met: bool | None = None
    note: str = ""


def against(work: str, ours: Measured, peer: str, peer_seconds: float, factor: float) -> Row:
    """A row whose target is to be `factor` times faster than the peer."""
    met = peer_seconds >= factor * ours.seconds
    return Row(
        work, ours.seconds, peer, peer_seconds, f"{factor:g}x", met, f"{ours.peak_mb:.0f} MB"
    )


class Job:
    """Parsing a formula and answering a question, without printing.

    Questions `table`, `prob`, `stats` and `mode` answer with the command line's JSON `outputs`,
    floats as Decimal. `digest` is a table too large for that: see `check_digest`.
    Options: exact, at_least, at_most, modulus, set (a list such as ["AC=12..22"]), threads
    (default 1), and sample (totals whose chances a digest lists).
    """

    def __init__(self, question: str, formula: str, **options: Any) -> None:
        self.fields = {"question": question, "formula": formula, **options}

    def measure(self) -> Measured:
        driver, sent = BINARIES / "pipsum-bench-driver", json.dumps(self.fields)
        result = json.loads(subprocess.check_output([driver], input=sent, text=True))
        answer = result["answer"]
        if self.fields["question"] != "digest":
            answer = json.loads(answer, parse_float=Decimal)["outputs"]
        return Measured(result["seconds"], (result["peak_bytes"] or float("nan")) / 1e6, answer)


def exact_table(formula: str, at_most: int | None = None) -> Job:
    return Job("digest", formula, exact=True, at_most=at_most)


def best_of(work: Callable[[], T], budget: float = 0.3) -> tuple[float, T]:
    """A peer's best time and its result: one run if it takes a second, else at least three."""
    times: list[float] = []
    while True:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if times[0] > 1 or (len(times) >= 3 and sum(times) > budget):
            return min(times), result
        del result


def require(holds: bool, what: str) -> None:
    """Stops the benchmark when the answers differ, since the times then mean nothing."""
    if not holds:
        raise SystemExit(f"answers disagree: {what}")


def check_digest(work: str, ours: Measured, first: int, counts: Iterable[int], whole: int) -> None:
    """Compares every row of an exact table with a peer's counts, which are out of `whole`."""
    possible = [int(count % PRIME) for count in counts if count]
    value = 0
    for count in reversed(possible):
        value = (value * POINT + count) % PRIME
    digest = ours.answer
    require((digest["first"], digest["rows"]) == (first, len(possible)), f"totals of {work}")
    same = (digest["value"] * int(whole) - value * digest["denominator"]) % PRIME == 0
    require(same, f"counts of {work}")


def process_seconds(commands: Sequence[Sequence[str | Path]], runs: int) -> list[float]:
    """The median time of each whole process, run in turn with its output thrown away."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs):
        for command, own in zip(commands, times, strict=True):
            start = time.perf_counter()
            subprocess.run(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
            )
            own.append(time.perf_counter() - start)
    return [sorted(own)[runs // 2] for own in times]
