"""A roll, and the questions that it answers."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any, Literal, NoReturn, SupportsIndex, Union, overload

from . import _made
from ._arguments import Number, as_bounds, as_exact, as_whole
from ._data import as_parameters
from ._errors import InputError, InputTypeError, wrong_type
from ._formula import Formula
from ._limits import DEFAULT_LIMITS, Limits, NativeLimits, as_limits
from ._made import Made, Source
from ._operands import NUMBERS, as_native, as_weight, is_bool
from ._outcomes import Move, Record, Rolled, RolledDie
from ._questions import Questions
from ._rows import Rows, Strategy, picked
from ._sample import Sample
from ._table import Table

Operand = Union[
    "Roll", Table[Any], Record, tuple[Any, ...], SupportsIndex, float, Fraction, Decimal
]


def _operator(symbol: str, reflected: bool = False) -> Callable[[Roll, Operand], Roll]:
    def method(self: Roll, other: Operand) -> Roll:
        if not isinstance(other, (Questions, Record, *NUMBERS)) and not is_bool(other):
            return NotImplemented  # type: ignore[no-any-return]
        return _combined(symbol, other, self) if reflected else _combined(symbol, self, other)

    return method


class Roll(Questions):
    """A formula in dice notation, such as `4d6kh3 + 2`. Nothing is computed until it is asked for.

    Args:
        formula: The text of the roll.
        params: The value of each `@name` in it. A number, `Text` or `Roll` is itself; a list is a
            list, a `Counter` or set a pool, and a dict, `Record` or row of a frame a record.
            Within those a str is text. By itself it is a formula such as "1d8", or the label of
            one of the parameter's choices.
        dialect: "roll20", "foundry", "avrae" or "rpg-dice-roller", for the spellings on which
            dice rollers disagree.
        limits: The time, memory and threads that each question may use.

    Where a method takes `exact`, True gives Fractions or raises `LimitError`. Otherwise it gives
    floats: by default from exact arithmetic where that is cheap, and with False from floating
    point throughout.

    A total may be given as an int, a Fraction, a Decimal, a float or text such as "7/2". A float
    stands for the decimal that it prints as.

    `+ - * / // % ** & |`, unary minus, `abs` and `< <= > >=` make rolls of rolls and numbers, each
    rolled separately, and `n @ roll` adds up n runs. `==` compares objects, so `eq` and `ne` make
    those rolls. The limits are those of the first operand that has any.

    A roll never changes, so threads may share it.
    """

    __slots__ = ("__weakref__", "_formula")
    _formula: Source

    def __init__(
        self,
        formula: str,
        *,
        params: Mapping[str, Any] | None = None,
        dialect: str | None = None,
        limits: Limits | None = None,
    ) -> None:
        self._formula = Formula(formula, as_parameters(params), dialect, limits)

    @staticmethod
    def _of(formula: Source) -> Roll:
        roll = Roll.__new__(Roll)
        roll._formula = formula
        return roll

    @staticmethod
    def from_weights(weights: Mapping[Any, Any], *, limits: Limits | None = None) -> Roll:
        """Picks a key in proportion to its weight: an int of any size, a Fraction or a float.

        A key is a number, text, a `Record`, or a roll that is then rolled.

        >>> Roll.from_weights({"hit": 1, "miss": 3}).prob(eq="hit")
        0.25
        """
        native = as_limits(limits)
        if isinstance(weights, Table):
            return Roll._of(Made(_made.limited, native, [weights._formula]))
        if not isinstance(weights, Mapping):
            raise wrong_type("weights", "a mapping from outcomes to weights", weights)
        options = [_part("an outcome", it) for it in weights]
        sizes = [as_weight(size) for size in weights.values()]
        return Roll._of(Made(_made.weighted, native, options, sizes))

    @property
    def formula(self) -> str:
        """The text of the roll, as it was given; for a composed roll, its `reading`."""
        return self._formula.text

    @property
    def reading(self) -> str:
        """The roll in words, as it was understood."""
        return self._formula.understood.reading()

    @property
    def notes(self) -> tuple[str, ...]:
        """What its author should know, such as that a dialect would read it otherwise."""
        return tuple(self._formula.understood.notes())

    @overload
    def table(
        self, *, at_least: Number | None = None, at_most: Number | None = None, exact: Literal[True]
    ) -> Table[Fraction]: ...
    @overload
    def table(
        self,
        *,
        at_least: Number | None = None,
        at_most: Number | None = None,
        exact: Literal[False] | None = None,
    ) -> Table[float]: ...
    @overload
    def table(
        self, *, at_least: Number | None = None, at_most: Number | None = None, exact: bool | None
    ) -> Table[float | Fraction]: ...
    def table(
        self,
        *,
        at_least: Number | None = None,
        at_most: Number | None = None,
        exact: bool | None = None,
    ) -> Any:
        """Every number, text or `Record` with its chance, or only the totals within the bounds.

        >>> dict(Roll("2d2").table())
        {2: 0.25, 3: 0.5, 4: 0.25}
        """
        formula, roll = self._formula, self._formula.roll
        rows = roll.table(as_bounds(at_least, at_most), as_exact(exact))
        source = partial(Made, _made.limited, formula.limits, [formula], roll=roll)
        return Table(rows, formula.label, tuple(roll.notes()), source)

    outcomes = table

    def choices(self) -> list[Strategy]:
        """What each `best` and `least` chooses, in every situation that had to be weighed."""
        return [Strategy(*table) for table in self._formula.understood.choices()]

    def choose(self, *, exact: bool | None = None) -> Rows:
        """The options of the first `best` or `least` that the roll meets, best first.

        Each has its "option", its "mean" under best play, its "loss" against the best, and
        "picked NAME" for each `for`. No dice may be rolled before the choice.

        >>> Roll('best("keep": 3, "roll again": d6)').choose()[1]
        {'option': 'keep', 'mean': 3.0, 'loss': 0.5}
        """
        rows = (
            {"option": name, "mean": mean, "loss": loss} | picked(picks)
            for name, picks, mean, loss in self._formula.understood.options(as_exact(exact))
        )
        return Rows(self._formula.label, rows)

    @overload
    def figure(self, *, exact: Literal[True]) -> Fraction: ...
    @overload
    def figure(self, *, exact: Literal[False] | None = None) -> float: ...
    @overload
    def figure(self, *, exact: bool | None) -> float | Fraction: ...
    def figure(self, *, exact: bool | None = None) -> Any:
        """The value of a formula that is made of `prob`, `mean`, `variance` and `distance`.

        >>> Roll("prob(2d20kh1 >= 15) - prob(d20 >= 15)").figure(exact=True)
        Fraction(21, 100)
        """
        value = self._formula.understood.figure(as_exact(exact))
        if value is None:
            help = "call .mean() or .prob(), or put the roll inside `mean(…)` or `prob(…)`"
            raise InputError("this is a roll, and no figure", help)
        return value

    def sample(self, plays: SupportsIndex, *, seed: SupportsIndex | None = None) -> Sample:
        """Estimates from so many random plays, for a game that is too large to solve.

        >>> mean = Roll("4d6kh3").sample(10_000, seed=1).mean()
        >>> mean.low < 12.24 < mean.high
        True
        """
        plays = as_whole("plays", plays, 1)
        return Sample(self._formula, plays, _seed(seed))

    def field(self, name: str) -> Roll:
        """The roll of one field of this roll's records."""
        if not isinstance(name, str):
            raise wrong_type("name", "a str", name)
        return Roll._of(Made(_made.field, self._formula.limits, [self._formula], name))

    def map(
        self,
        change: Callable[[Any], Operand | str],
        *,
        lowest: int | Fraction | None = None,
        highest: int | Fraction | None = None,
        exact: bool | None = None,
    ) -> Roll:
        """The roll of `change(outcome)`, which may return a number, text, a `Record` or a roll.

        The outcomes are listed now, so endless ones need a bound: `change` gets `highest` in place
        of any total above it, and `lowest` for any below. Where listing them exactly is not cheap,
        the new roll has exact answers only with `exact=True`.

        >>> d6 = Roll("d6")
        >>> d6.map(lambda face: d6 if face == 1 else face).mean(exact=True)
        Fraction(47, 12)
        >>> Roll("d6!").map(lambda total: total // 4, highest=8).prob(eq=2, exact=True)
        Fraction(5, 36)
        """
        roll = self
        if lowest is not None:
            roll = _combined("max", roll, lowest)
        if highest is not None:
            roll = _combined("min", roll, highest)
            if lowest is not None and lowest > highest:
                raise InputError("lowest must not be above highest")
        return roll._listed(exact).mapped(_function(change))

    def given(self, test: Callable[[Any], object], *, exact: bool | None = None) -> Roll:
        """This roll, rolled again until `test(outcome)` holds. It lists outcomes as `map` does.

        >>> Roll("2d6").given(lambda total: total > 10).prob(eq=12, exact=True)
        Fraction(1, 3)
        """
        listed, test = self._listed(exact), _function(test)
        return listed.replaced([_part("it", it) if test(it) else None for it in listed.outcomes])

    def _listed(self, exact: object) -> Listed:
        return Listed(self._formula, as_exact(exact))

    def eq(self, other: Operand | str) -> Roll:
        """1 if this roll comes to the same as `other`, else 0. A str is text, not a formula."""
        return _combined("==", self, other)

    def ne(self, other: Operand | str) -> Roll:
        """The opposite of `eq`."""
        return _combined("!=", self, other)

    __add__, __radd__ = _operator("+"), _operator("+", reflected=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", reflected=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", reflected=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", reflected=True)
    __floordiv__, __rfloordiv__ = _operator("//"), _operator("//", reflected=True)
    __mod__, __rmod__ = _operator("%"), _operator("%", reflected=True)
    __pow__, __rpow__ = _operator("**"), _operator("**", reflected=True)
    __and__, __rand__ = _operator("&"), _operator("&", reflected=True)
    __or__, __ror__ = _operator("|"), _operator("|", reflected=True)
    __matmul__, __rmatmul__ = _operator("@"), _operator("@", reflected=True)
    __lt__, __le__ = _operator("<"), _operator("<=")
    __gt__, __ge__ = _operator(">"), _operator(">=")
    # NumPy's numbers then leave their operators to these.
    __array_ufunc__ = None

    def __neg__(self) -> Roll:
        return 0 - self

    def __abs__(self) -> Roll:
        return Roll._of(Made(_made.combined, self._formula.limits, [self._formula], "abs"))

    def __bool__(self) -> NoReturn:
        raise InputTypeError(
            "a roll is neither true nor false",
            "call .prob() for the chance of a yes, .map() to branch on it, or .roll() to roll it",
        )

    def roll(self, *, seed: SupportsIndex | None = None) -> Rolled:
        """Rolls once, and gives each die. This is the first of `rolls` with the same seed."""
        [(outcome, detail, dice, moves)] = self._formula.roll.rolls(1, _seed(seed), True)
        listed = None if dice is None else tuple(RolledDie(*die) for die in dice)
        return Rolled(outcome, detail, listed, tuple(map(Move._make, moves)))

    play = roll

    def rolls(self, times: SupportsIndex, *, seed: SupportsIndex | None = None) -> list[Rolled]:
        """Rolls so many times.

        A seed from 0 to 2**64 - 1 gives the same rolls everywhere, the command line included.
        Without one, the operating system supplies it.
        """
        rolls = self._formula.roll.rolls(as_whole("times", times, 0), _seed(seed), False)
        return [
            Rolled(outcome, detail, None, tuple(map(Move._make, moves)))
            for outcome, detail, _, moves in rolls
        ]

    def __repr__(self) -> str:
        if isinstance(self._formula, Formula):
            text, params, dialect, limits, game, _ = self._formula.arguments
            if game is None and not any(type(value) is tuple for _, value in params):
                given = {"params": dict(params) or None, "dialect": dialect, "limits": limits}
                named = "".join(f", {name}={it!r}" for name, it in given.items() if it is not None)
                return f"Roll({text!r}{named})"
        return f"<pipsum.Roll {self._formula.label!r}>"

    def __copy__(self) -> Roll:
        return self

    def __deepcopy__(self, memo: object) -> Roll:
        return self

    def __getstate__(self) -> list[Source]:
        return _made.in_order_made(self._formula)

    def __setstate__(self, steps: list[Source]) -> None:
        self._formula = steps[-1]


class Listed:
    """A roll's outcomes, ready to be replaced by others."""

    def __init__(self, source: Source, exact: bool | None) -> None:
        self._source, self._exact = source, exact
        self._rows = source.understood.table((None, None), exact)
        if self._rows.is_endless():
            raise InputError(
                "these outcomes never end, so no list of them makes a whole roll",
                "cap the roll, as in roll.map(change, highest=100), or `min(d6!, 100)`",
            )
        self.outcomes = list(Table(self._rows, "", (), lambda: source))

    def mapped(self, change: Callable[[Any], object]) -> Roll:
        return self.replaced([_part("what map makes", change(it)) for it in self.outcomes])

    def replaced(self, options: list[object]) -> Roll:
        limits, parts = self._source.limits, [self._source, *options]
        roll = self._rows.to_roll(_made.natives(options), limits)
        return Roll._of(Made(_made.replaced, limits, parts, self._exact, roll=roll))


def _part(name: str, value: object) -> object:
    return value._formula if isinstance(value, Questions) else as_native(name, value)


def _function(given: Any) -> Callable[[Any], Any]:
    if not callable(given):
        raise wrong_type("the argument", "a function of an outcome", given)
    return given  # type: ignore[no-any-return]


def limits_of(*operands: object) -> NativeLimits:
    given = (it._formula.limits for it in operands if isinstance(it, Questions))
    return next((it for it in given if it != DEFAULT_LIMITS), DEFAULT_LIMITS)


def _combined(symbol: str, left: object, right: object) -> Roll:
    if is_bool(left) or is_bool(right):
        raise InputTypeError(
            "a bool cannot be combined with a roll",
            "`roll == 6` compares objects and is always False: write roll.eq(6), or roll.ne(6) "
            "for `!=`; if 0 or 1 is meant, write int(value)",
        )
    parts = [_part("an operand", left), _part("an operand", right)]
    if symbol in "&|" and not (_is_yes_or_no(left) and _is_yes_or_no(right)):
        from ._functions import map

        return map(_bitwise(symbol), left, right)
    return Roll._of(Made(_made.combined, limits_of(left, right), parts, symbol))


def _is_yes_or_no(value: object) -> bool:
    return isinstance(value, Questions) and value._formula.understood.is_yes_or_no()


def _bitwise(symbol: str) -> Callable[[Any, Any], Any]:
    def of_outcomes(left: Any, right: Any) -> Any:
        try:
            return (operator.and_ if symbol == "&" else operator.or_)(left, right)
        except TypeError:
            message = f"`{symbol}` needs whole numbers, and got {left!r} and {right!r}"
            raise InputError(message) from None

    return of_outcomes


def _seed(seed: object) -> int:
    return int.from_bytes(os.urandom(8), "little") if seed is None else as_whole("seed", seed, 0)
