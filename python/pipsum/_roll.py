"""A roll, and the questions that it answers."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, NoReturn, SupportsIndex, Union, overload

from . import _core
from ._arguments import Number, as_bounds, as_exact, as_whole
from ._errors import InputTypeError, wrong_type
from ._formula import Formula, Made
from ._limits import DEFAULT_LIMITS, Limits, as_limits
from ._operands import NUMBERS, as_native, as_weight
from ._outcomes import Record, Rolled, RolledDie, Strategy
from ._questions import Questions
from ._table import Table

Operand = Union["Roll", Table[Any], Record, SupportsIndex, float, Fraction, Decimal]


def _operator(symbol: str, reflected: bool = False) -> Callable[[Roll, Operand], Roll]:
    def method(self: Roll, other: Operand) -> Roll:
        if not isinstance(other, (Questions, Record, *NUMBERS)) and not _is_bool(other):
            return NotImplemented  # type: ignore[no-any-return]
        return _combined(symbol, other, self) if reflected else _combined(symbol, self, other)

    return method


class Roll(Questions):
    """A formula in dice notation, such as `4d6kh3 + 2`. Nothing is computed until it is asked for.

    Args:
        formula: The text of the roll.
        params: The value of each `@name` in it: a number, a roll such as "1d8", or the label
            of one of its choices.
        dialect: "roll20", "foundry", "avrae" or "rpg-dice-roller", for the spellings on which
            dice rollers disagree.
        limits: The time, memory and threads that each question may use.

    Where a method takes `exact`, True gives Fractions or raises `LimitError`. Otherwise it gives
    floats: by default from exact arithmetic where that is cheap, and with False from floating
    point throughout.

    A total may be given as an int, a Fraction, a Decimal, a float or text such as "7/2". A float
    stands for the decimal that it prints as.

    `+ - * / // %`, unary minus and `< <= > >=` make rolls of rolls and numbers, each rolled
    separately, and `n @ roll` adds up n runs. `==` compares objects, so `eq` and `ne` make those
    rolls. The limits are those of the first operand that has any.

    A roll never changes, so threads may share it.
    """

    __slots__ = ("_formula",)
    _formula: Formula | Made

    def __init__(
        self,
        formula: str,
        *,
        params: Mapping[str, Number] | None = None,
        dialect: str | None = None,
        limits: Limits | None = None,
    ) -> None:
        self._formula = Formula(formula, params, dialect, limits)

    @staticmethod
    def _of(formula: Formula | Made) -> Roll:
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
            return Roll._of(Made(weights._formula.roll, native))
        if not isinstance(weights, Mapping):
            raise wrong_type("weights", "a mapping from outcomes to weights", weights)
        options = [(_native("an outcome", it), *as_weight(size)) for it, size in weights.items()]
        return Roll._of(Made(_core.from_weights(options, native), native))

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
        roll = self._formula.roll
        rows = roll.table(as_bounds(at_least, at_most), as_exact(exact))
        return Table(rows, self._formula.label, tuple(roll.notes()), self._formula.limits, roll)

    outcomes = table

    def choices(self) -> list[Strategy]:
        """What each `best` and `least` chooses, in every situation that had to be weighed."""
        return [Strategy(*table) for table in self._formula.understood.choices()]

    def field(self, name: str) -> Roll:
        """The roll of one field of this roll's records."""
        if not isinstance(name, str):
            raise wrong_type("name", "a str", name)
        return Roll._of(Made(self._formula.understood.field(name), self._formula.limits))

    def map(self, change: Callable[[Any], Operand | str], *, exact: bool | None = None) -> Roll:
        """The roll of `change(outcome)`, which may return a number, text, a `Record` or a roll.

        The outcomes are listed now, and must not be endless. Where listing them exactly is not
        cheap, the new roll has exact answers only with `exact=True`.

        >>> d6 = Roll("d6")
        >>> d6.map(lambda face: d6 if face == 1 else face).mean(exact=True)
        Fraction(47, 12)
        """
        return self._replaced(change, lambda it: _native("what map makes", change(it)), exact)

    def given(self, test: Callable[[Any], object], *, exact: bool | None = None) -> Roll:
        """This roll, rolled again until `test(outcome)` holds. It lists outcomes as `map` does.

        >>> Roll("2d6").given(lambda total: total > 10).prob(eq=12, exact=True)
        Fraction(1, 3)
        """
        return self._replaced(test, lambda it: _native("it", it) if test(it) else None, exact)

    def _replaced(self, given: Any, option: Callable[[Any], object], exact: object) -> Roll:
        if not callable(given):
            raise wrong_type("the argument", "a function of an outcome", given)
        roll, limits = self._formula.understood, self._formula.limits
        rows = roll.table((None, None), as_exact(exact))
        options = [option(outcome) for outcome in Table(rows, "", ())]
        return Roll._of(Made(rows.to_roll(options, limits), limits))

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
    __matmul__, __rmatmul__ = _operator("@"), _operator("@", reflected=True)
    __lt__, __le__ = _operator("<"), _operator("<=")
    __gt__, __ge__ = _operator(">"), _operator(">=")
    # NumPy's numbers then leave their operators to these.
    __array_ufunc__ = None

    def __neg__(self) -> Roll:
        return 0 - self

    def __bool__(self) -> NoReturn:
        raise InputTypeError(
            "a roll is neither true nor false",
            "call .prob() for the chance of a yes, .map() to branch on it, or .roll() to roll it",
        )

    def roll(self, *, seed: SupportsIndex | None = None) -> Rolled:
        """Rolls once, and gives each die. This is the first of `rolls` with the same seed."""
        [(outcome, detail, dice)] = self._formula.roll.rolls(1, _seed(seed), True)
        listed = None if dice is None else tuple(RolledDie(*die) for die in dice)
        return Rolled(outcome, detail, listed)

    play = roll

    def rolls(self, times: SupportsIndex, *, seed: SupportsIndex | None = None) -> list[Rolled]:
        """Rolls so many times.

        A seed from 0 to 2**64 - 1 gives the same rolls everywhere, the command line included.
        Without one, the operating system supplies it.
        """
        rolls = self._formula.roll.rolls(as_whole("times", times, 0), _seed(seed), False)
        return [Rolled(outcome, detail) for outcome, detail, _ in rolls]

    def __repr__(self) -> str:
        if self._formula.arguments is None:
            return f"<pipsum.Roll {self._formula.label!r}>"
        text, *options = self._formula.arguments
        given = zip(("params", "dialect", "limits"), options)
        named = "".join(f", {name}={value!r}" for name, value in given if value is not None)
        return f"Roll({text!r}{named})"

    def __getstate__(self) -> tuple[Any, ...]:
        if self._formula.arguments is None:
            raise TypeError("only a roll made from a formula alone can be pickled or copied")
        return self._formula.arguments

    def __setstate__(self, arguments: tuple[Any, ...]) -> None:
        self._formula = Formula(*arguments)


def _native(name: str, value: object) -> object:
    return value._formula.understood if isinstance(value, Questions) else as_native(name, value)


def _is_bool(value: object) -> bool:
    """NumPy's bool is no subclass of Python's."""
    return isinstance(value, bool) or getattr(getattr(value, "dtype", 0), "kind", 0) == "b"


def _combined(symbol: str, left: object, right: object) -> Roll:
    if _is_bool(left) or _is_bool(right):
        raise InputTypeError(
            "a bool cannot be combined with a roll",
            "`roll == 6` compares objects and is always False: write roll.eq(6), or roll.ne(6) "
            "for `!=`; if 0 or 1 is meant, write int(value)",
        )
    given = (it._formula.limits for it in (left, right) if isinstance(it, Questions))
    limits = next((it for it in given if it is not DEFAULT_LIMITS), DEFAULT_LIMITS)
    roll = _core.combine(symbol, _native("an operand", left), _native("an operand", right), limits)
    return Roll._of(Made(roll, limits))


def _seed(seed: object) -> int:
    return int.from_bytes(os.urandom(8), "little") if seed is None else as_whole("seed", seed, 0)
