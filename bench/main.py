"""Runs benchmark suites and prints a Markdown table for each. Start it through bench/run."""

import argparse
import importlib
import sys
from pathlib import Path

from harness import Row

SUITES = sorted(path.stem for path in (Path(__file__).parent / "suites").glob("[a-z]*.py"))


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    size, unit = next(
        u for u in [(1, "s"), (1e-3, "ms"), (1e-6, "µs")] if seconds >= u[0] or u[0] < 1e-5
    )
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def line(row: Row) -> str:
    ratio = (
        "" if row.peer_seconds is None else f"{float(f'{row.peer_seconds / row.seconds:.3g}'):g}x"
    )
    verdict = {True: "met", False: "MISSED", None: ""}[row.met]
    target = f"{row.target}: {verdict}" if row.target else ""
    cells = [
        row.work,
        duration(row.seconds),
        row.peer,
        duration(row.peer_seconds),
        ratio,
        target,
        row.note,
    ]
    return f"| {' | '.join(cells)} |"


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run", description="Time pipsum beside its peers.")
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; default all")
    modules = {name: importlib.import_module(f"suites.{name}") for name in SUITES}
    for module in modules.values():
        if hasattr(module, "add_options"):
            module.add_options(parser)
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(sorted(unknown))}")
    missed = 0
    for name in options.suites or SUITES:
        print(f"\n## {name}\n\n{modules[name].__doc__}\n")
        print("| Work | pipsum | Peer | Its time | Ratio | Target | Notes |\n" + "|---" * 7 + "|")
        for row in modules[name].run(options):
            print(line(row), flush=True)
            missed += row.met is False
    print(f"\nRows that miss their target: {missed}")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
