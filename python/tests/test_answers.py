"""Every question, against counting every way that the dice can fall."""

from __future__ import annotations

import copy
import dataclasses
import itertools
import math
import pickle
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from typing import Any, Callable

import numpy
import pipsum
import pytest
from pipsum import Roll

Chances = dict[Any, Fraction]
PRIME = 998244353


def enumerated(sides: list[int], score: Callable[..., Any]) -> Chances:
    falls = itertools.product(*(range(1, faces + 1) for faces in sides))
    ways = Counter(score(*fall) for fall in falls)
    return {total: Fraction(ways[total], math.prod(sides)) for total in sorted(ways)}


CASES = {
    "3d6": enumerated([6] * 3, lambda *dice: sum(dice)),
    "d4 - 2d6": enumerated([4, 6, 6], lambda a, b, c: a - b - c),
    "4d6kh3 + 2": enumerated([6] * 4, lambda *dice: sum(dice) - min(dice) + 2),
    "d6 * d6": enumerated([6, 6], lambda a, b: a * b),
    "2d6 / 4": enumerated([6, 6], lambda a, b: Fraction(a + b, 4)),
    "5d6>=5": enumerated([6] * 5, lambda *dice: sum(die >= 5 for die in dice)),
    "7": {7: Fraction(1)},
}
each_case = pytest.mark.parametrize(("formula", "chances"), CASES.items(), ids=list(CASES))


def between(chances: Chances, low: Any = -math.inf, high: Any = math.inf) -> Fraction:
    return sum((p for total, p in chances.items() if low <= total <= high), Fraction(0))


@each_case
def test_tables(formula: str, chances: Chances) -> None:
    roll = Roll(formula)
    assert list(roll.table(exact=True).items()) == list(chances.items())
    assert list(reversed(roll.table())) == list(chances)[::-1]
    assert all(type(total) is int for total in roll.table() if total.denominator == 1)
    for exact in (None, False):
        floats = dict(roll.table(exact=exact))
        assert floats == pytest.approx({t: float(p) for t, p in chances.items()}, rel=1e-12)
        assert {type(p) for p in floats.values()} == {float}
    window = {total: p for total, p in chances.items() if 2 <= total <= 8}
    assert roll.table(at_least=2, at_most=8, exact=True) == window


@each_case
def test_chances(formula: str, chances: Chances) -> None:
    roll = Roll(formula)
    for total, p in chances.items():
        assert roll.prob(eq=total, exact=True) == p
        assert roll.prob(at_least=total, exact=True) == between(chances, low=total)
        assert roll.prob(at_most=total) == pytest.approx(between(chances, high=total), rel=1e-12)
        assert roll.prob(at_least=total, at_most=40, exact=True) == between(chances, total, 40)
        assert roll.log_prob(eq=total) == pytest.approx(math.log(p))
        assert roll.prob_mod(PRIME, eq=total) * p.denominator % PRIME == p.numerator
    assert roll.prob(eq=1000) == 0
    assert roll.log_prob(eq=1000) == -math.inf


@each_case
def test_statistics(formula: str, chances: Chances) -> None:
    roll = Roll(formula)
    mean = sum(total * p for total, p in chances.items())
    variance = sum((total - mean) ** 2 * p for total, p in chances.items())
    ties = [total for total, p in chances.items() if p == max(chances.values())]
    median = min(t for t in chances if between(chances, high=t) >= Fraction(1, 2))
    expected = (min(chances), max(chances), mean, variance, math.sqrt(variance), median, ties[0])
    assert dataclasses.astuple(roll.stats(exact=True))[:7] == pytest.approx(expected, rel=1e-15)
    assert dataclasses.astuple(roll.stats())[:7] == pytest.approx(expected, rel=1e-12)
    assert (roll.mean(exact=True), roll.variance(exact=True)) == (mean, variance)
    assert (type(roll.mean(exact=True)), type(roll.mean())) == (Fraction, float)
    assert roll.mode() == ties[0]
    assert [t for t in chances if any(low <= t <= high for low, high in roll.modes())] == ties


@each_case
def test_thresholds(formula: str, chances: Chances) -> None:
    roll = Roll(formula)
    for q in (Fraction(1, 100), Fraction(1, 2), Fraction(13, 20), 1):
        assert roll.quantile(q) == min(t for t in chances if between(chances, high=t) >= q)
        assert roll.target(q) == max(t for t in chances if between(chances, low=t) >= q)


@each_case
def test_versus(formula: str, chances: Chances) -> None:
    win, tie, lose = Roll(formula).versus(Roll("d8"), exact=True)
    assert win == sum(p / 8 for t, p in chances.items() for face in range(1, 9) if t > face)
    assert tie == sum(chances.get(face, Fraction(0)) / 8 for face in range(1, 9))
    assert win + tie + lose == 1
    assert Roll(formula).versus(Roll("d8")).lose == pytest.approx(lose)


@each_case
def test_bins(formula: str, chances: Chances) -> None:
    bins = Roll(formula).bins(4)
    assert sum(row.chance for row in bins) == pytest.approx(1)
    for row in bins:
        assert row.chance == pytest.approx(between(chances, row.low, row.high))


@pytest.mark.parametrize("faces", [[3, 2, 3], [2, 2, 2], [20, 4], [1], [6, 6, 8, 1]])
def test_face_counts(faces: list[int]) -> None:
    chances = enumerated(faces, lambda *dice: sum(dice))
    ties = [total for total, p in chances.items() if p == max(chances.values())]
    assert pipsum.modes(faces) == [(ties[0], ties[-1])]
    for given in (faces, tuple(faces), iter(faces), numpy.array(faces)):
        assert pipsum.mode(given) == ties[0]


@pytest.mark.parametrize(
    "q", [0.65, "65%", "13/20", Fraction(13, 20), Decimal("0.65"), numpy.float64(0.65)]
)
def test_a_float_stands_for_its_decimal(q: Any) -> None:
    # The double nearest to 0.65 is above 13/20, and would give 14.
    assert Roll("d20").quantile(q) == 13


@pytest.mark.parametrize("total", [3.5, "7/2", Fraction(7, 2), Decimal("3.5"), numpy.float32(3.5)])
def test_totals_of_any_kind(total: Any) -> None:
    assert Roll("d10").prob(at_most=total) == Roll("d10").prob(at_most=numpy.int8(3)) == 0.3


def test_numbers_longer_than_python_prints() -> None:
    roll = Roll("6000d6")
    chance = roll.prob(at_most=6002, exact=True)
    assert chance == Fraction(math.comb(6002, 2), 6**6000)
    assert hash(chance) == hash(Fraction(math.comb(6002, 2), 6**6000))
    assert roll.quantile(chance) == 6002
    assert Roll("d2 - 9223372036854775807").mean(exact=True) == Fraction(3, 2) - (2**63 - 1)


def test_a_yes_or_no_question_compares_the_total() -> None:
    assert Roll("d20 + 5 >= 15").prob(exact=True) == Fraction(11, 20)
    assert Roll("2d6>=5").prob(exact=True) == Fraction(5, 6)
    assert Roll("2d6>=5").prob(eq=2, exact=True) == Fraction(1, 9)
    only_a_question = Roll("2d6>=10")
    assert only_a_question.prob(exact=True) == Fraction(1, 6)
    with pytest.raises(pipsum.InputError, match="each die"):
        only_a_question.table()


def test_dialects_and_notes() -> None:
    assert Roll("d10>7", dialect="roll20").mean(exact=True) == Fraction(4, 10)
    assert Roll("d10>7", dialect="avrae").mean(exact=True) == Fraction(3, 10)
    assert "Roll20" in " ".join(Roll("5d10>7").notes)
    assert Roll("5d10>7").table().notes == Roll("5d10>7").notes
    assert Roll("3d6").notes == ()


def test_parameters() -> None:
    chosen = Roll("?{Mode|Plain,d4|Big,@big} + 1", params={"mode": "big", "big": "(@n)d6", "n": 2})
    assert chosen.reading == "roll 2d6, add 1"
    params = {"N": numpy.int64(2), "@bonus": Fraction(1, 2)}
    roll = Roll("(@n)d6 + @Bonus", params=params)
    params.clear()
    assert roll.mean(exact=True) == copy.copy(roll).mean(exact=True) == Fraction(15, 2)


def test_a_roll_is_pickled_with_its_settings() -> None:
    roll = Roll("(@n)d10>7", params={"n": 5}, dialect="roll20", limits=pipsum.Limits(threads=1))
    again = pickle.loads(pickle.dumps(roll))
    assert (repr(again), again.reading) == (repr(roll), roll.reading)
    assert eval(repr(roll), vars(pipsum)).mean() == 2


def test_rolling() -> None:
    roll = Roll("4d6kh3 + 2")
    assert roll.roll(seed=1) == pipsum.Rolled(13, "[5, (1), 2, 4] + 2")
    assert roll.rolls(50, seed=2**64 - 1)[:5] == roll.rolls(5, seed=2**64 - 1)
    assert roll.rolls(50) != roll.rolls(50)
    assert {rolled.total for rolled in Roll("d6").rolls(200, seed=3)} == {1, 2, 3, 4, 5, 6}
    assert roll.rolls(0) == []


def test_programs() -> None:
    first, second = pipsum.run('output 3d6 output d6 * d6 named "product"', exact=True)
    assert (first.label, first) == ("output 1", CASES["3d6"])
    assert (second.label, second) == ("product", CASES["d6 * d6"])
    assert pipsum.run("output d4")[0] == dict.fromkeys(range(1, 5), 0.25)


def test_a_program_warns_of_what_it_cut_short() -> None:
    program = "function: f N:n { if N = 1 { result: 0 } result: 1 + [f d2] } output [f d2]"
    with pytest.warns(pipsum.ProgramWarning, match="function depth") as caught:
        [table] = pipsum.run(program)
    assert table.notes == tuple(str(warning.message) for warning in caught)
    assert caught[0].filename == __file__


def test_an_output_says_whether_it_was_cut_short():
    with pytest.warns(pipsum.ProgramWarning):
        cut, whole = pipsum.run("X: [explode d6] output X output d6")
    assert (cut.cut_short, whole.cut_short) == (True, False)
    for show in (str, repr, pipsum.chart):
        assert "cut short" in str(show(cut))
        assert "cut short" not in str(show(whole))


def test_an_unknown_extreme_is_told_from_an_endless_one():
    endless, unknown = Roll("-d6!").stats(), Roll("10/d6!").stats()
    assert (endless.min, endless.endless_below) == (None, True)
    assert (unknown.min, unknown.endless_below) == (None, False)
