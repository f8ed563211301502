"""Solves a game of examples/, written in the PRISM language, with Storm.

`games_by_storm.py GAME SIZE` prints the value, the states, and the time to build and check.
"""

import json
import sys
import tempfile
import time
from collections import Counter
from itertools import product

import stormpy


def round_of_risk(attack: int, defence: int) -> str:
    """The command for a round with so many dice on each side."""
    kills: Counter[int] = Counter()
    for dice in product(range(6), repeat=attack + defence):
        sides = (sorted(side, reverse=True) for side in (dice[:attack], dice[attack:]))
        kills[sum(ours > theirs for ours, theirs in zip(*sides, strict=False))] += 1
    fallen = min(attack, defence)
    updates = " + ".join(
        f"{ways}/{kills.total()} : (a'=a-{fallen - killed}) & (d'=d-{killed})"
        for killed, ways in kills.items()
    )
    guard = f"a{'>=' if attack == 3 else '='}{attack} & d{'>=' if defence == 2 else '='}{defence}"
    return f"[] {guard} -> {updates};"


def risk(size: int) -> tuple[str, str]:
    rounds = "\n".join(round_of_risk(*dice) for dice in product((1, 2, 3), (1, 2)))
    model = f"""dtmc
        module battle
          a : [0..{size}] init {size};
          d : [0..{size}] init {size};
          {rounds}
          [] a=0 | d=0 -> true;
        endmodule"""
    return model, "P=? [F d=0]"


def solo_pig(goal: int) -> tuple[str, str]:
    """A turn is counted at its first roll, which is the one with an empty pot."""
    faces = " + ".join(f"1/6 : (pot'=min(pot+{face}, {goal}-score))" for face in range(2, 7))
    model = f"""mdp
        module pig
          score : [0..{goal}] init 0;
          pot : [0..{goal}] init 0;
          [roll] score+pot<{goal} -> 1/6 : (pot'=0) + {faces};
          [hold] score+pot<{goal} & pot>0 -> (score'=score+pot) & (pot'=0);
          [] score+pot={goal} -> true;
        endmodule
        rewards
          [roll] pot=0 : 1;
        endrewards"""
    return model, f"Rmin=? [F score+pot={goal}]"


def main() -> None:
    text, question = {"risk": risk, "solo-pig": solo_pig}[sys.argv[1]](int(sys.argv[2]))
    with tempfile.NamedTemporaryFile("w", suffix=".prism") as file:
        file.write(text)
        file.flush()
        program = stormpy.parse_prism_program(file.name)
    properties = stormpy.parse_properties(question, program)
    start = time.perf_counter()
    model = stormpy.build_model(program, properties)
    result = stormpy.model_checking(model, properties[0], only_initial_states=True)
    seconds = time.perf_counter() - start
    value = result.get_value(model.initial_states[0])
    print(json.dumps({"value": value, "states": model.nr_states, "seconds": seconds}))


if __name__ == "__main__":
    main()
