"""Puts the same seeded questions to the release's binary and to today's."""

import json
import math
import re
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from released import figures
from released.accepted import accepted
from released.formulas import DIALECTS, PARAMETERS, Formulas
from released.programs import Programs

ANSWERED, WRONG_INPUT = 0, 2

# Today's binary gets far more room, since it may be a development build on a busy machine.
RELEASE_LIMITS = ["--max-seconds=0.25", "--max-memory=128MiB"]
TODAYS_LIMITS = ["--max-seconds=30"]
HUNG_SECONDS = 90
# A roll that the release fails at so often is left, since each failure can take its whole limit.
MOST_LIMITS_MET = 2
# Of a table that is wider, only some rows are asked for.
WIDEST_TABLE = 2000

LARGE_SHARE, DIALECT_SHARE, PROGRAM_EVERY = 0.3, 0.25, 6

Finished = subprocess.CompletedProcess[str]


def run(binary: Path, arguments: list[str], limits: list[str], program: str) -> Finished:
    command = [str(binary), arguments[0], "--format=json", "--threads=1", *limits, *arguments[1:]]
    try:
        return subprocess.run(
            command, input=program, capture_output=True, encoding="utf-8", timeout=HUNG_SECONDS
        )
    except subprocess.TimeoutExpired:
        return Finished(command, -1, "", f"no end in {HUNG_SECONDS} s")


def differences(old: Finished, new: Finished) -> list[str]:
    if old.returncode != new.returncode:
        said = (new.stderr if new.returncode else old.stderr).strip().split("\n")[0]
        return [f"status was {old.returncode}, now {new.returncode}: {said}"]
    if old.returncode == WRONG_INPUT:
        return [] if old.stderr == new.stderr else [f"wording was\n{old.stderr}now\n{new.stderr}"]
    return [] if old.stdout == new.stdout else figures.differences(old.stdout, new.stdout)


@dataclass
class Comparison:
    old: Path
    new: Path
    tally: Counter[str] = field(default_factory=Counter)

    def ask(self, arguments: list[str], program: str = "") -> Finished:
        """Reports how the two answers differ, and returns the release's."""
        old = run(self.old, arguments, RELEASE_LIMITS, program)
        if old.returncode not in (ANSWERED, WRONG_INPUT):
            self.tally["past the release's limits"] += 1
            return old
        new = run(self.new, arguments, TODAYS_LIMITS, program)
        command = f"pipsum {shlex.join(arguments)}" + (program and f" <<'END'\n{program}\nEND")
        reports = [f"{command}\n  {found}" for found in differences(old, new)]
        faults = [r for r in reports if not any(re.search(p, r) for p in accepted("formulas"))]
        if faults:
            print(faults[0] + f" (and {len(faults) - 1} more)" * (len(faults) > 1), flush=True)
        if reports:
            self.tally["DIFFERENT" if faults else "accepted"] += 1
        elif old.returncode == WRONG_INPUT:
            self.tally["refused alike"] += 1
        else:
            self.tally["identical" if old.stdout == new.stdout else "equal in figures"] += 1
        return old

    def formula(self, random: Random) -> None:
        formulas = Formulas(random, random.random() < LARGE_SHARE)
        formula, rival = formulas.formula(), formulas.term()
        dialect = [f"--dialect={random.choice(DIALECTS)}"] * (random.random() < DIALECT_SHARE)

        def arguments(command: str, options: list[str], *rest: str) -> list[str]:
            used = re.findall(r"@\{?(\w+)", " ".join([formula, *rest]).lower())
            values = [f"--set={name}={n}" for name, n in PARAMETERS.items() if name in used]
            return [command, *options, *dialect, *values, "--", formula, *rest]

        rolled = self.ask(arguments("roll", ["--times=4", f"--seed={random.getrandbits(64)}"]))
        # Rolled totals show where the chances lie.
        is_rolled = rolled.returncode == ANSWERED
        totals = json.loads(rolled.stdout)["outputs"][0]["totals"] if is_rolled else [1]
        limits_met = 0
        for command, options, *rest in questions(random, [*map(math.floor, totals)], rival):
            status = self.ask(arguments(command, options.split(), *rest)).returncode
            limits_met += status not in (ANSWERED, WRONG_INPUT) and "--exact" not in options
            if limits_met == MOST_LIMITS_MET or (status == WRONG_INPUT and not is_rolled):
                return

    def program(self, random: Random) -> None:
        program = Programs(random).program().strip()
        for precision in [], ["--exact"], ["--float"]:
            if self.ask(["run", *precision, "-"], program).returncode != ANSWERED:
                return


def questions(random: Random, totals: list[int], rival: str) -> Iterator[tuple[str, ...]]:
    """Each is a command, its options, and any word that follows the formula."""
    low, high, total = min(totals), max(totals), totals[0]
    window = f"--from={total - 10} --to={total + 10}"
    far = high + random.choice([1, 3]) * (high - low)
    ranges = [f"--eq={total}", f"--at-most={low}", f"--at-least={low} --at-most={high}"]
    asked = [
        ("stats", ""),
        ("table", window if max(high, -low) > WIDEST_TABLE or random.random() < 0.2 else ""),
        ("prob", f"--at-least={random.choice([total, far])}"),
        ("prob", random.choice(ranges)),
        (random.choice(["quantile", "target"]), "", random.choice(["1/2", "5%", "1/6", "0.999"])),
        ("versus", "", rival),
    ]
    yield "mode", ""
    for command, options, *rest in asked:
        for precision in ["", "--exact", "--float"][: random.choice([2, 2, 2, 3])]:
            yield command, f"{options} {precision}", *rest
    yield "prob", random.choice(["", f"--mod=998244353 --eq={total}"])


def same_answers(old: Path, new: Path, seed: int, count: int) -> bool:
    sys.set_int_max_str_digits(0)
    comparison = Comparison(old.resolve(), new.resolve())
    for index in range(1, count + 1):
        # A generator for each, so that one case's answers cannot change the next case.
        random = Random(f"{seed}/{index}")
        (comparison.formula if index % PROGRAM_EVERY else comparison.program)(random)
    tally = comparison.tally
    counts = ", ".join(f"{number} {what}" for what, number in tally.most_common())
    print(f"{tally.total()} questions on {count} formulas and programs: {counts}")
    return not tally["DIFFERENT"] and tally["identical"] + tally["equal in figures"] > 0
