"""Checked by mypy, not run: `exact` decides the type of an answer."""

from __future__ import annotations

from fractions import Fraction

import pipsum
from typing_extensions import assert_type


def usage(roll: pipsum.Roll, exact: bool) -> None:
    assert_type(pipsum.mode([3, 2, 3]), int)
    assert_type(roll.prob(at_least=15), float)
    assert_type(roll.prob(eq=Fraction(7, 2), exact=True), Fraction)
    assert_type(roll.mean(exact=exact), "float | Fraction")
    assert_type(roll.stats(exact=True).variance, Fraction)
    assert_type(roll.versus(roll).win, float)
    assert_type(roll.table(exact=True)[7], Fraction)
    assert_type(roll.table(exact=False).beyond, "float | None")
    assert_type(pipsum.run("output 3d6"), list[pipsum.Table[float]])


composed: pipsum.Roll = 2 @ (1 + pipsum.Roll("d6")) >= 7
by_name: Fraction = pipsum.load("d6")["d6"].table(exact=True)["hit"]
above_mode: int = composed.mode() + max(composed.table())
of_table: float = composed.table().mean()
gain: Fraction = pipsum.Roll("mean(@x)", params={"x": abs(pipsum.d(6) ** 2)}).figure(exact=True)
estimate: float = pipsum.map(max, composed, composed).sample(10).mean().value
