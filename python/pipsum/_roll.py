"""A roll, and the questions that it answers."""

from __future__ import annotations

import os
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, Literal, SupportsIndex, overload

from . import _core
from ._accuracy import Bounded, bounded_root
from ._answers import Bin, Rolled, Stats, Total, Versus
from ._arguments import Bounds, Number, as_bounds, as_exact, as_text, as_total, as_whole
from ._errors import InputError, wrong_type
from ._formula import Formula
from ._limits import Limits
from ._table import Table


class Roll:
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

    A roll never changes, so threads may share it.
    """

    __slots__ = ("_formula",)

    def __init__(
        self,
        formula: str,
        *,
        params: Mapping[str, Number] | None = None,
        dialect: str | None = None,
        limits: Limits | None = None,
    ) -> None:
        self._formula = Formula(formula, params, dialect, limits)

    @property
    def formula(self) -> str:
        """The text of the roll, as it was given."""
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
        """Every total with its chance, or only the totals within the bounds.

        >>> dict(Roll("2d2").table())
        {2: 0.25, 3: 0.5, 4: 0.25}
        """
        roll = self._formula.roll
        rows = roll.table(as_bounds(at_least, at_most), as_exact(exact))
        return Table(rows, self._formula.label, tuple(roll.notes()))

    def bins(
        self,
        count: SupportsIndex = 40,
        *,
        at_least: Number | None = None,
        at_most: Number | None = None,
    ) -> list[Bin]:
        """About `count` adjoining ranges of totals with their chances, for a roll too long to list.

        The first and last range may be wider than the others, to take in the tails.
        """
        count = as_whole("count", count, 1, bits=32)
        return [Bin(*row) for row in self._formula.roll.bins(as_bounds(at_least, at_most), count)]

    @overload
    def prob(
        self,
        *,
        eq: Number | None = None,
        at_least: Number | None = None,
        at_most: Number | None = None,
        exact: Literal[True],
    ) -> Fraction: ...
    @overload
    def prob(
        self,
        *,
        eq: Number | None = None,
        at_least: Number | None = None,
        at_most: Number | None = None,
        exact: Literal[False] | None = None,
    ) -> float: ...
    @overload
    def prob(
        self,
        *,
        eq: Number | None = None,
        at_least: Number | None = None,
        at_most: Number | None = None,
        exact: bool | None,
    ) -> float | Fraction: ...
    def prob(
        self,
        *,
        eq: Number | None = None,
        at_least: Number | None = None,
        at_most: Number | None = None,
        exact: bool | None = None,
    ) -> Any:
        """The chance of the total `eq`, or of a total within the bounds, which are included.

        With none of the three, the formula must be a yes/no question, and this is the chance of a
        yes. As on the command line, `2d6>=5` then compares the total instead of counting dice.

        >>> Roll("2d6").prob(eq=7, exact=True)
        Fraction(1, 6)
        >>> Roll("d20 + 5 >= 15").prob()
        0.55
        """
        roll, bounds = self._event(eq, at_least, at_most)
        return roll.chance(bounds, as_exact(exact))

    def log_prob(
        self,
        *,
        eq: Number | None = None,
        at_least: Number | None = None,
        at_most: Number | None = None,
    ) -> float:
        """The natural logarithm of `prob`. It never underflows: -inf means impossible."""
        roll, bounds = self._event(eq, at_least, at_most)
        return roll.log_chance(bounds)

    def prob_mod(
        self,
        prime: SupportsIndex,
        *,
        eq: Number | None = None,
        at_least: Number | None = None,
        at_most: Number | None = None,
    ) -> int:
        """The exact `prob` modulo a prime: its numerator times the inverse of its denominator."""
        roll, bounds = self._event(eq, at_least, at_most)
        return roll.chance_modulo(bounds, as_whole("prime", prime, 2))

    def _event(self, eq: object, at_least: object, at_most: object) -> tuple[_core.Roll, Bounds]:
        if at_least is None and at_most is None:
            if eq is None:
                return self._formula.question, (1, None)
            total = as_total("eq", eq)
            return self._formula.roll, (total, total)
        if eq is not None:
            raise InputError("eq cannot go with at_least or at_most", "give one total or a range")
        return self._formula.roll, as_bounds(at_least, at_most)

    def mode(self) -> Total:
        """The smallest most likely total."""
        return self._formula.roll.modes(False)

    def modes(self) -> list[tuple[Total, Total]]:
        """Every most likely total, as rising inclusive ranges. There may be billions in a range."""
        return self._formula.roll.modes(True)

    @overload
    def mean(self, *, exact: Literal[True]) -> Fraction: ...
    @overload
    def mean(self, *, exact: Literal[False] | None = None) -> float: ...
    @overload
    def mean(self, *, exact: bool | None) -> float | Fraction: ...
    def mean(self, *, exact: bool | None = None) -> Any:
        """The average total."""
        return self._formula.roll.moment(False, as_exact(exact))

    @overload
    def variance(self, *, exact: Literal[True]) -> Fraction: ...
    @overload
    def variance(self, *, exact: Literal[False] | None = None) -> float: ...
    @overload
    def variance(self, *, exact: bool | None) -> float | Fraction: ...
    def variance(self, *, exact: bool | None = None) -> Any:
        """The average squared distance from the mean."""
        return self._formula.roll.moment(True, as_exact(exact))

    @overload
    def stats(self, *, exact: Literal[True]) -> Stats[Fraction]: ...
    @overload
    def stats(self, *, exact: Literal[False] | None = None) -> Stats[float]: ...
    @overload
    def stats(self, *, exact: bool | None) -> Stats[float | Fraction]: ...
    def stats(self, *, exact: bool | None = None) -> Any:
        """The lowest and highest total, mean, variance, standard deviation, median and mode."""
        figures = self._formula.roll.stats(as_exact(exact))
        low, high, mean, variance, sd, median, mode, (falls, rises) = figures
        if type(variance) is Bounded:
            sd = bounded_root(sd, variance)
        return Stats(low, high, mean, variance, sd, median, mode, falls, rises)

    def quantile(self, q: Number) -> Total:
        """The smallest total t with P(total <= t) >= q, where q is like 0.65, "65%" or "13/20".

        `prob(at_most=t)` gives the chance that t reaches.
        """
        return self._formula.roll.threshold(as_text("q", q), False)

    def target(self, q: Number) -> Total:
        """The highest total t with P(total >= t) >= q: the number to beat that often.

        `prob(at_least=t)` gives the chance that t reaches.

        >>> Roll("d20 + 5").target(0.65)
        13
        """
        return self._formula.roll.threshold(as_text("q", q), True)

    @overload
    def versus(self, other: Roll, *, exact: Literal[True]) -> Versus[Fraction]: ...
    @overload
    def versus(self, other: Roll, *, exact: Literal[False] | None = None) -> Versus[float]: ...
    @overload
    def versus(self, other: Roll, *, exact: bool | None) -> Versus[float | Fraction]: ...
    def versus(self, other: Roll, *, exact: bool | None = None) -> Any:
        """The chances that this roll is higher than, equal to and lower than `other`.

        The limits are those of this roll.
        """
        if not isinstance(other, Roll):
            raise wrong_type("other", "a Roll", other, "write it like versus(Roll('d20'))")
        return Versus(*self._formula.roll.versus(other._formula.roll, as_exact(exact)))

    def roll(self, *, seed: SupportsIndex | None = None) -> Rolled:
        """Rolls once. This is the first of `rolls` with the same seed."""
        return self.rolls(1, seed=seed)[0]

    def rolls(self, times: SupportsIndex, *, seed: SupportsIndex | None = None) -> list[Rolled]:
        """Rolls so many times.

        A seed from 0 to 2**64 - 1 gives the same rolls everywhere, the command line included.
        Without one, the operating system supplies it.
        """
        seed = int.from_bytes(os.urandom(8), "little") if seed is None else seed
        rolls = self._formula.roll.rolls(as_whole("times", times, 0), as_whole("seed", seed, 0))
        return [Rolled(total, detail) for total, detail in rolls]

    def __repr__(self) -> str:
        text, *options = self._formula.arguments
        given = zip(("params", "dialect", "limits"), options)
        named = "".join(f", {name}={value!r}" for name, value in given if value is not None)
        return f"Roll({text!r}{named})"

    def __getstate__(self) -> tuple[Any, ...]:
        return self._formula.arguments

    def __setstate__(self, arguments: tuple[Any, ...]) -> None:
        self._formula = Formula(*arguments)
