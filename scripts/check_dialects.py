#!/usr/bin/env python3
"""Compare pipsum's `avrae` and `rpg-dice-roller` dialects with samples from the real libraries.

    cargo build --release && scripts/check_dialects.py

It needs pip, node and npm, and installs the two libraries in a cache folder outside the project.
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
D20 = "d20==1.1.2"
RPG_DICE_ROLLER = "@dice-roller/rpg-dice-roller@5.5.1"
# A right table is rejected about once in this many comparisons.
FALSE_ALARM_ODDS = 1e7
PAST_A_LIMIT = 3

Samples = Counter[float]
Sampler = Callable[[list[str], int, int, Path], list[Samples]]


@dataclass
class Dialect:
    name: str
    sample: Sampler
    # Separated by white space, with `~` for a space inside one.
    formulas: str
    # Random formulas take at most one modifier from each list, in a random order.
    modifiers: list[str]


def sample_d20(formulas: list[str], rolls: int, seed: int, cache: Path) -> list[Samples]:
    target = cache / D20
    if not (target / "d20").is_dir():
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", str(target), D20]
        subprocess.run(install, check=True)
    sys.path.insert(0, str(target))
    import d20  # type: ignore

    def sample(formula: str) -> Samples:
        # The bot takes the word out of the line, and hands it to the library as an argument.
        line, _, word = formula.rpartition(" ")
        advantage = {"adv": d20.AdvType.ADV, "dis": d20.AdvType.DIS}.get(word, d20.AdvType.NONE)
        tree = d20.parse(line if advantage else formula, allow_comments=bool(advantage))
        return Counter(d20.roll(tree, advantage=advantage).total for _ in range(rolls))

    random.seed(seed)
    return [sample(formula) for formula in formulas]


def sample_rpg_dice_roller(
    formulas: list[str], rolls: int, seed: int, cache: Path
) -> list[Samples]:
    target = cache / RPG_DICE_ROLLER.replace("/", "-")
    if not (target / "node_modules").is_dir():
        install = ["npm", "install", "--silent", "--prefix", str(target), RPG_DICE_ROLLER]
        subprocess.run(install, check=True)
    answer = subprocess.run(
        ["node", str(HERE / "sample_rpg_dice_roller.mjs"), str(target)],
        input=json.dumps({"formulas": formulas, "rolls": rolls, "seed": seed}),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return [Counter(dict(counts)) for counts in json.loads(answer.stdout)]


DIALECTS = [
    Dialect(
        "avrae",
        sample_d20,
        """1d20+5 5d10>7 5d10>=25 1d20+5>15 1d6!=5 1d6==5 2d6ro<2 4d6k3 4d6k1k2 4d6k>4kl1 4d6kh3
        4d6kh1kh2 4d6pl1 4d6pl1pl2 4d6p1pl1 4d6kh3pl1 1d6rr1rr2 1d6ro1ro2 1d6ro1rr2 2d6e6 2d6e5e6
        4d4kh1e4 2d6ra6 2d6ra5ra6 1d6mi3rr1 4d6mi2ma5 1d6e6>7 1d6/2 -1d6/2 1d6/2*2 1d6//2 (0-1d3)%4
        d% 2d%kh1 0d6 (4d6)kh1 (1d20,10)kh1 (1d4,1d6,1d8)pl1 (1d4,1d6)k>2 1.5*1d6 1d8[cold]+2
        (1d6+1d8)kh1 (1d6+1d8)p<9 (2d6,)kh1 ((3d6))kh1 ((2d4,1d6))kh1 (2d6*2)kh1 (-2d6)kh1
        3d4rol1 3d4roh2 2d4rol3 4d6kh3rol1 4d6rol1kh3 2d4e4rol1 1d4e4roh2 3d4rah1 3d4ral2
        1d20+5~adv 1d20~dis 1d20ro1~adv (1d20+1d4)*2~dis 5+1d20~adv 2d20~adv 1d20+5~hit~adv""",
        [
            "kh2 kl2 kh1 k>1 k2",
            "pl1 ph1 p1 p>2",
            "rr1 rr<3",
            "ro1 ro>2 rol1 roh2",
            "e3 e>3",
            "ra1 rah1",
            "mi2",
            "ma3",
        ],
    ),
    Dialect(
        "rpg-dice-roller",
        sample_rpg_dice_roller,
        """1d20+5 d% 4dF 4dF.1 5d10>7 5d10<>7 5d10>=8f=1 1d6!>5 1d6!=5 2d6ro<2 1d6r 1d6r=1r=2
        1d6r=1ro=2 4d6k3 4d6d1 4d4kh1! 4d6kh3kl1 4d6kh3kl3 3d6kh2dl1 5d6dh1dl1 4d6dl1dl2 4d6kh1kh3
        1d6r=1min3 1d6min3min2 1d6!>4!=1 2d6!! 2d6!p 2d6!!p 3d4u 3d4uo 1d20cs>19cf<2 4d6sd 1d6/2
        1d6//2 (0-1d3)%4 round(1d6/2-3) floor(1d6/2) abs(1d6-3) max(1d6,1d4) 1d4^2 (3/2)d6
        {4d6+3d8}kh1 {4d6+3d8+2}kh4 {3d20+5}>21 {3d20+5}kh1>21 {2d6,1d12}kh1 {2d6,1d12,3d4}>7
        {1d8!,1d6!}kh1 {1d4,1d6,1d8}dl1kh2 {1d6,1d6,1d6}>4f<2
        5d10>=5f<=6 3d6>2f=6 {1d6,1d6}>=3f<=4 {8-1d10}>0""",
        [
            "kh2 kh1",
            "kl2",
            "dl1",
            "dh1",
            "r=1 ro<3 r<3",
            "!=3 !!=3 !p>2 !!p=3",
            "min2",
            "max3",
            "uo",
            ">2 <=2f=3 >2f<4",
        ],
    ),
]


def random_formulas(dialect: Dialect, count: int, seed: int) -> list[str]:
    generator = random.Random(seed)

    def formula() -> str:
        kinds = generator.sample(dialect.modifiers, generator.randint(1, 3))
        modifiers = [generator.choice(kind.split()) for kind in kinds]
        # Just after another modifier, a bare comparison could be taken for that one's test.
        modifiers.sort(key=lambda modifier: modifier[0] not in "<>")
        return f"{generator.randint(2, 3)}d{generator.choice([4, 5])}{''.join(modifiers)}"

    return sorted({formula() for _ in range(count)})


def exact_table(binary: str, dialect: str, formula: str) -> dict[float, float] | None:
    """The chance of each total, or None if that is past a limit."""
    command = [
        binary,
        "table",
        "-",
        "--dialect",
        dialect,
        "--format",
        "json",
        "--max-seconds",
        "10",
    ]
    done = subprocess.run(command, input=formula, capture_output=True, text=True, check=False)
    if done.returncode == PAST_A_LIMIT:
        return None
    if done.returncode != 0:
        sys.exit(f"pipsum refuses {formula} in the dialect {dialect}:\n{done.stderr}")
    rows = json.loads(done.stdout)["outputs"][0]["rows"]
    # rpg-dice-roller shows totals to two places.
    return {round(row["total"], 2): row["p"] for row in rows}


def disagreement(table: dict[float, float], samples: Samples) -> str | None:
    """Tests each total, and each "at most", with Bernstein's inequality."""
    if impossible := samples.keys() - table.keys():
        return f"the library rolled {min(impossible)}, which pipsum calls impossible"
    rolls = samples.total()
    surprise = math.log(4 * len(table) * FALSE_ALARM_ODDS)
    chance_so_far, seen_so_far = 0.0, 0
    for total, chance in table.items():
        chance_so_far += chance
        seen_so_far += samples[total]
        for event, p, seen in [
            ("", chance, samples[total]),
            ("at most ", chance_so_far, seen_so_far),
        ]:
            variance = rolls * p * max(0.0, 1 - p)
            if abs(seen - rolls * p) > math.sqrt(2 * variance * surprise) + 2 * surprise / 3:
                return f"{event}{total} has the chance {p:.4f}; the library had {seen / rolls:.4f}"
    return None


def main() -> int:
    cache_home = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--binary", default=str(HERE.parent / "target/release/pipsum"))
    parser.add_argument("--cache", type=Path, default=cache_home / "pipsum-dialects")
    parser.add_argument("--rolls", type=int, default=10000, help="samples of each formula")
    parser.add_argument("--random", type=int, default=60, help="random formulas for each dialect")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    failed = False
    for dialect in DIALECTS:
        formulas = [formula.replace("~", " ") for formula in dialect.formulas.split()]
        formulas += random_formulas(dialect, options.random, options.seed)
        all_samples = dialect.sample(formulas, options.rolls, options.seed, options.cache)
        tally: Counter[str] = Counter()
        for formula, samples in zip(formulas, all_samples, strict=True):
            table = exact_table(options.binary, dialect.name, formula)
            if table is None:
                print(f"  {formula}: not compared, as its table is past a limit")
                tally["not compared"] += 1
            elif fault := disagreement(table, samples):
                print(f"  {formula}: {fault}")
                tally["disagree"] += 1
            else:
                tally["agree"] += 1
        print(
            f"{dialect.name}:",
            ", ".join(f"{count} {how}" for how, count in tally.most_common()),
            flush=True,
        )
        failed |= tally["disagree"] > 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
