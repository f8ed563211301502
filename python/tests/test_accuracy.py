"""An answer that is cut short, bounded or too small for a float says so."""

import math
import pickle
import warnings
from collections.abc import Callable
from fractions import Fraction

import pipsum
import pytest
from pipsum import AccuracyWarning, Bounded, Roll, _accuracy

LOG_OF_ALL_ONES = -1000 * math.log(6)


@pytest.mark.parametrize(
    "read",
    [
        lambda roll: roll.prob(eq=1000),
        lambda roll: roll.prob(at_most=1000, exact=False),
        lambda roll: roll.table()[1000],
        lambda roll: next(iter(roll.table(exact=False).values())),
        lambda roll: roll.table(exact=True).chances[0],
        lambda roll: roll.versus(Roll("1000")).tie,
        lambda roll: roll.bins(1, at_most=1000)[0].chance,
    ],
)
def test_underflow_warns_at_the_callers_line(read: Callable[[Roll], float]) -> None:
    with pytest.warns(AccuracyWarning, match="too small for a float") as caught:
        assert read(Roll("1000d6")) == 0
    assert [warning.filename for warning in caught] == [__file__]


def test_a_float_that_has_lost_digits_warns_too() -> None:
    assert Roll("1022d2").prob(eq=1022) == 2.0**-1022
    with pytest.warns(AccuracyWarning):
        assert Roll("1070d2").prob(eq=1070) == 2.0**-1070


def test_a_whole_table_warns_once() -> None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        assert len(dict(Roll("1000d6").table())) == 5001
    assert len(caught) == 1


def test_logarithms_and_fractions_do_not_underflow() -> None:
    roll = Roll("1000d6")
    assert roll.log_prob(eq=1000) == pytest.approx(LOG_OF_ALL_ONES, rel=1e-14)
    assert roll.table(exact=False).log_chances[-1] == pytest.approx(LOG_OF_ALL_ONES, rel=1e-14)
    assert roll.prob(eq=1000, exact=True) == Fraction(1, 6**1000)
    assert 1000 in roll.table()


def test_an_endless_table_gives_what_it_leaves_out() -> None:
    table = Roll("d6!").table(exact=True)
    assert table.beyond > 0
    assert sum(table.values()) + table.beyond == 1
    assert "endless" in repr(table)
    assert 0 < Roll("d6!").table().beyond < 1e-9
    assert Roll("d6!").stats().max is None


def test_answers_that_draw_on_an_endless_tail_are_bounded() -> None:
    roll = Roll("d6! - d6!")
    # Two dice tie by ending on the same one of five faces, after as many sixes: 5/36 * 36/35.
    tie = Fraction(1, 7)
    table = roll.table()
    assert table[0].error_bound == table.error_bound > 0
    assert "within" in repr(table)
    for chance in (roll.prob(eq=0), table[0], Roll("d6!").versus(Roll("d6!")).tie):
        assert type(chance) is Bounded
        assert abs(chance - tie) <= chance.error_bound + math.ulp(chance)
    assert type(roll.log_prob(eq=0)) is type(table.beyond) is Bounded
    stats = Roll("abs(d6! - d6!)").stats()
    assert type(stats.mean) is type(stats.sd) is Bounded
    for ask in (roll.table, lambda exact: roll.prob(eq=0, exact=exact)):
        with pytest.raises(pipsum.LimitError, match="bound"):
            ask(exact=True)


def test_a_bounded_float_keeps_its_bound() -> None:
    bounded = pickle.loads(pickle.dumps(Bounded(0.5, 1e-20)))
    assert (bounded, bounded.error_bound, f"{bounded}") == (0.5, 1e-20, "0.5")
    assert repr(bounded) == "Bounded(0.5, error_bound=1e-20)"


def test_only_a_bound_that_matters_warns() -> None:
    assert _accuracy.bounded_chance(0.5, 1e-20).error_bound == 1e-20
    assert _accuracy.bounded_figure(0.0, 1e-20).error_bound == 1e-20
    with pytest.warns(pipsum.AccuracyWarning, match="bounded"):
        _accuracy.bounded_chance(1e-15, 1e-20)


def test_bounds_carry_over_to_logarithms_and_roots() -> None:
    with pytest.warns(AccuracyWarning):
        log = _accuracy.bounded_log(math.log(0.5), math.log(0.1))
        assert log - log.error_bound == pytest.approx(math.log(0.4))
        assert _accuracy.bounded_log(-math.inf, math.log(0.1)).error_bound == math.inf
    for variance, bound in [(4, 1), (1, 4), (0, 9)]:
        root = _accuracy.bounded_root(math.sqrt(variance), Bounded(variance, bound))
        assert root - root.error_bound <= math.sqrt(max(variance - bound, 0))
        assert root + root.error_bound >= math.sqrt(variance + bound)
