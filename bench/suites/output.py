"""The whole process, printing included, with its output thrown away. pipsum may use every core."""

import argparse
import csv
import os
import subprocess
from collections.abc import Iterator

from flint import fmpz_poly

from harness import PIPSUM, Row, best_of, process_seconds, require

# The number of d6, and the least ratio to FLINT.
EXACT = [(1000, 5), (3000, 8)]
IN_FLOATS = [["100000d6", "--format", "csv"], ["100000d6", "--format", "json"]]


def exact_words(count: int) -> list[str]:
    return [f"{count}d6", "--exact", "--format", "csv"]


def title(words: list[str]) -> str:
    return f"`pipsum {' '.join(words)}`"


def seconds(words: list[str]) -> float:
    return process_seconds([[PIPSUM, *words]], runs=7)[0]


def beside_flint(count: int, factor: int) -> Row:
    def print_power() -> fmpz_poly:
        power = fmpz_poly([1] * 6) ** count
        with open(os.devnull, "w") as out:
            for coefficient in power.coeffs():
                print(coefficient, file=out)
        return power

    words = exact_words(count)
    theirs, power = best_of(print_power)
    printed = subprocess.run([PIPSUM, *words], capture_output=True, text=True, check=True).stdout
    counts = [row["count"] for row in csv.DictReader(printed.splitlines())]
    require(counts == [str(each) for each in power.coeffs()], f"the digits of {count}d6")
    ours, peer = seconds(words), "FLINT's power, printed"
    note = f"{len(printed) / 1e6:.0f} MB of text"
    return Row(title(words), ours, peer, theirs, f"{factor}x", theirs >= factor * ours, note)


def run(_: argparse.Namespace) -> Iterator[Row]:
    for count, factor in EXACT:
        yield beside_flint(count, factor)
    for words in IN_FLOATS:
        yield Row(title(words), seconds(words))
