"""AnyDice programs beside eurydice_engine 0.1.0.

The slow programs are timed as whole processes that print JSON to a file, with pipsum on every
core. The small ones are timed in one process, on one thread.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import PIPSUM, ROOT, TARGET, Row, require

PEER = "eurydice"
EURYDICE = TARGET / "release" / "eurydice-run"
BESIDE = TARGET / "release" / "eurydice-beside"
RUN = [PIPSUM, "run", "-", "--format", "json"]

PATIENCE = 10.0
REPEAT_FOR = 0.25
MAX_REPEATS = 5

Case = dict[str, Any]


@dataclass(frozen=True)
class Finished:
    """A process's best time, an upper bound on its memory, and what it printed."""

    seconds: float
    peak_bytes: int
    printed: bytes


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "anydice",
        "A file of programs has a JSON object on each line: `id`, the program as `stdin`, and "
        "optionally `eurydice_seconds`, which is null if eurydice was seen not to finish, "
        "and `source`, which names the engines known to answer it rightly.",
    )
    group.add_argument("--anydice-slow", type=Path, metavar="FILE", help="programs to time apart")
    group.add_argument("--anydice-small", type=Path, metavar="FILE", help="programs to time in all")
    group.add_argument("--anydice-only", nargs="+", metavar="ID", help="just these programs")
    group.add_argument("--anydice-shard", default="1/1", metavar="K/N", help="every Nth program")
    group.add_argument(
        "--anydice-skip-unfinished",
        action="store_true",
        help="do not run eurydice where the file says that it does not finish",
    )


def cases(path: Path, options: argparse.Namespace) -> list[Case]:
    found = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
    shard, shards = map(int, options.anydice_shard.split("/"))
    chosen = [case for case in found if case["id"] in (options.anydice_only or [case["id"]])]
    return chosen[shard - 1 :: shards]


def once(
    command: Sequence[str | Path], program: str, patience: float = PATIENCE
) -> Finished | None:
    """None if the process fails, or outlasts our patience."""
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as printed:
        source.write(program.encode())
        source.seek(0)
        started: list[subprocess.Popen[bytes]] = []
        watchdog = threading.Timer(patience, lambda: started[0].kill())
        watchdog.start()
        start = time.perf_counter()
        started.append(
            subprocess.Popen(command, stdin=source, stdout=printed, stderr=subprocess.DEVNULL)
        )
        _, status, usage = os.wait4(started[0].pid, 0)
        seconds = time.perf_counter() - start
        watchdog.cancel()
        started[0].returncode = status
        printed.seek(0)
        return Finished(seconds, usage.ru_maxrss * 1024, printed.read()) if status == 0 else None


def best(
    command: Sequence[str | Path], program: str, patience: float = PATIENCE
) -> Finished | None:
    runs: list[Finished] = []
    while len(runs) < MAX_REPEATS and sum(run.seconds for run in runs) < REPEAT_FOR:
        if (run := once(command, program, patience)) is None:
            return None
        runs.append(run)
    return min(runs, key=lambda run: run.seconds)


def agree(ours: Finished, theirs: Finished) -> bool:
    mine, other = (
        [
            (index, row["total"], row["p"])
            for index, output in enumerate(json.loads(run.printed)["outputs"])
            for row in output["rows"]
        ]
        for run in (ours, theirs)
    )
    return len(mine) == len(other) and all(
        a[:2] == b[:2] and abs(a[2] - b[2]) < 1e-9 for a, b in zip(mine, other, strict=True)
    )


def alone(name: str, ours: Finished) -> Row:
    met = ours.seconds < 5 and ours.peak_bytes < 2**30
    note = f"no answer from {PEER} in {PATIENCE:g} s; at most {ours.peak_bytes >> 20} MiB"
    return Row(name, ours.seconds, target="5 s, 1 GiB", met=met, note=note)


def mean_row(work: str, pairs: list[tuple[float, float]], factor: float) -> Row:
    ours, theirs = map(statistics.geometric_mean, zip(*pairs, strict=True))
    least = min(peer / own for own, peer in pairs)
    note = f"{len(pairs)} programs; least ratio {least:.2g}x"
    return Row(work, ours, PEER, theirs, f"{factor:g}x", theirs >= factor * ours, note)


def slow(programs: list[Case], skip_unfinished: bool) -> Iterator[Row]:
    default: list[tuple[float, float]] = []
    exact: list[tuple[float, float]] = []
    for case in programs:
        name, program = case["id"], case["stdin"]
        ours = best(RUN, program)
        if ours is None:
            yield Row(name, PATIENCE, target="an answer", met=False)
            continue
        skipped = skip_unfinished and case.get("eurydice_seconds", 0) is None
        theirs = None if skipped else best([EURYDICE], program)
        if theirs is None:
            yield alone(name, ours)
            continue
        in_fractions = best([*RUN, "--exact"], program)
        # Where the engines read the language differently, the file says whose answer is right.
        comparable = PEER in (case.get("source") or PEER)
        same = all(agree(run, theirs) for run in (ours, in_fractions) if run)
        require(same or not comparable, name)
        exact_seconds = in_fractions.seconds if in_fractions else PATIENCE
        default.append((ours.seconds, theirs.seconds))
        exact.append((exact_seconds, theirs.seconds))
        note = f"--exact {theirs.seconds / exact_seconds:.3g}x" + (
            "" if same else "; answers differ"
        )
        met = theirs.seconds >= 2 * ours.seconds
        yield Row(name, ours.seconds, PEER, theirs.seconds, "2x", met, note)
    if default:
        yield mean_row("geometric mean", default, 30)
        yield mean_row("geometric mean, --exact", exact, 10)


def small(programs: list[Case]) -> Row:
    sources = json.dumps([case["stdin"] for case in programs])
    done = subprocess.run([BESIDE], input=sources, stdout=subprocess.PIPE, text=True, check=True)
    ours, theirs = json.loads(done.stdout)
    work = f"{len(programs)} small programs, in all"
    return Row(work, ours, PEER, theirs, "10x", theirs >= 10 * ours)


def examples() -> list[Case]:
    paths = sorted((ROOT / "examples").glob("*.txt"))
    return [{"stdin": path.read_text(encoding="utf-8")} for path in paths]


def run(options: argparse.Namespace) -> Iterator[Row]:
    manifest = ROOT / "bench" / "eurydice" / "Cargo.toml"
    build = ["cargo", "build", "--quiet", "--release", "--target-dir", TARGET]
    subprocess.run([*build, "--manifest-path", manifest], check=True)
    if options.anydice_slow:
        yield from slow(cases(options.anydice_slow, options), options.anydice_skip_unfinished)
    if options.anydice_small:
        yield small(cases(options.anydice_small, options))
    if not (options.anydice_slow or options.anydice_small):
        row = small(examples())
        note = "for more, give --anydice-slow or --anydice-small"
        yield Row("the programs in examples/", row.seconds, PEER, row.peer_seconds, note=note)
