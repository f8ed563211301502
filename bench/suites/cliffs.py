"""Ordinary rolls that a plain method makes slow. Each has 1 s and 200 MB, on one thread."""

import argparse
from collections.abc import Iterator

from harness import Job, Row, require

SECONDS, MEGABYTES = 1.0, 200

THREE_WIDE = "let a = d200; let b = d200; let c = d200; max(a, b) + a * c"
THREE_ENDLESS = "let a = d6!; let b = d6!; let c = d6!; if a > max(b, c) then a else 0"

# Each roll, with its mean where a closed form gives one.
ROLLS: dict[str, float | None] = {
    "(d100)d(d100)": 50.5 * 25.75,
    "((((d4)d6)d8)d12)d20": 2.5 * 3.5 * 4.5 * 6.5 * 10.5,
    "(d6!)d6!": 4.2**2,
    "d1000*d1000": 500.5**2,
    "d200*d200*d200": 100.5**3,
    "d1000/d1000": 500.5 * sum(1 / face for face in range(1, 1001)) / 1000,
    "d20/d6!": 10.5 * sum(6.0 ** -(t // 6 + 1) / t for t in range(1, 300) if t % 6),
    "(d6!)d2kh1 > d2": sum(6.0 ** -(n // 6 + 1) * (1 - 0.5**n) / 2 for n in range(300) if n % 6),
    "((d6!)d10>=8) + d2": None,
    "40d6kh30!": None,
    "50d10!!kh30": None,
    "6d20uo": 63,
    "let a = d1000; let b = d1000; if a > b then a else 0": 333.333,
    THREE_WIDE: None,
    THREE_ENDLESS: None,
}


def run(_: argparse.Namespace) -> Iterator[Row]:
    for formula, mean in ROLLS.items():
        for question in "stats", "table":
            # A digest is the table without its printing.
            ours = Job("stats" if question == "stats" else "digest", formula).measure()
            if question == "stats" and mean is not None:
                require(abs(float(ours.answer[0]["mean"]) / mean - 1) < 1e-12, f"mean of {formula}")
            met = ours.seconds < SECONDS and ours.peak_mb < MEGABYTES
            target, note = f"{SECONDS:g} s, {MEGABYTES} MB", f"{ours.peak_mb:.0f} MB"
            yield Row(f"{question} {formula}", ours.seconds, target=target, met=met, note=note)
