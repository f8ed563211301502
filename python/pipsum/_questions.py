"""The questions that both a roll and a table answer."""

from __future__ import annotations

import math
from abc import abstractmethod
from fractions import Fraction
from typing import Any, Literal, SupportsIndex, overload

from . import _core
from ._accuracy import Bounded, bounded_root
from ._answers import Bin, Stats, Total, Versus
from ._arguments import Bounds, Number, as_bounds, as_exact, as_text, as_total, as_whole
from ._errors import InputError, wrong_type
from ._formula import check_text
from ._made import Source
from ._operands import as_native
from ._outcomes import Outcome, Record


class Questions:
    """The base of `Roll` and `Table`, each of which supplies the roll to ask."""

    __slots__ = ()

    @property
    @abstractmethod
    def _formula(self) -> Source: ...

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
        eq: Number | Outcome | None = None,
        at_least: Number | None = None,
        at_most: Number | None = None,
        exact: Literal[True],
    ) -> Fraction: ...
    @overload
    def prob(
        self,
        *,
        eq: Number | Outcome | None = None,
        at_least: Number | None = None,
        at_most: Number | None = None,
        exact: Literal[False] | None = None,
    ) -> float: ...
    @overload
    def prob(
        self,
        *,
        eq: Number | Outcome | None = None,
        at_least: Number | None = None,
        at_most: Number | None = None,
        exact: bool | None,
    ) -> float | Fraction: ...
    def prob(
        self,
        *,
        eq: Number | Outcome | None = None,
        at_least: Number | None = None,
        at_most: Number | None = None,
        exact: bool | None = None,
    ) -> Any:
        """The chance of the total `eq`, or of a total within the bounds, which are included.

        If the roll can come to text, a record or a list, `eq` may be one.

        With none of the three, the formula must be a yes/no question, and this is the chance of a
        yes. As on the command line, `2d6>=5` then compares the total instead of counting dice.

        >>> from pipsum import Roll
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
        eq: Number | Outcome | None = None,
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
        eq: Number | Outcome | None = None,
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
            roll = self._formula.roll
            check_text(roll, eq)
            if isinstance(eq, (Record, tuple, list)) or roll.is_named():
                is_it = _core.combine("==", roll, as_native("eq", eq), self._formula.limits)
                return is_it, (1, None)
            total = as_total("eq", eq)
            return roll, (total, total)
        if eq is not None:
            raise InputError("eq cannot go with at_least or at_most", "give one total or a range")
        return self._formula.roll, as_bounds(at_least, at_most)

    def mode(self) -> Any:
        """The smallest most likely total; with text or records, the first in their table."""
        return self._formula.roll.modes(False)

    def modes(self) -> list[tuple[Any, Any]]:
        """Every most likely outcome, as inclusive ranges. One may hold billions of totals."""
        return self._formula.roll.modes(True)

    @overload
    def mean(self, *, exact: Literal[True]) -> Fraction: ...
    @overload
    def mean(self, *, exact: Literal[False] | None = None) -> float: ...
    @overload
    def mean(self, *, exact: bool | None) -> float | Fraction: ...
    def mean(self, *, exact: bool | None = None) -> Any:
        """The average total. For a large game it is far quicker than `stats`."""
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

    def sd(self) -> float:
        """The standard deviation."""
        variance = self.variance()
        root = math.sqrt(variance)
        return bounded_root(root, variance) if type(variance) is Bounded else root

    @overload
    def stats(self, *, exact: Literal[True]) -> Stats[Fraction]: ...
    @overload
    def stats(self, *, exact: Literal[False] | None = None) -> Stats[float]: ...
    @overload
    def stats(self, *, exact: bool | None) -> Stats[float | Fraction]: ...
    def stats(self, *, exact: bool | None = None) -> Any:
        """The lowest and highest total, mean, variance, standard deviation, median and mode."""
        low, high, mean, variance, sd, *rest = self._formula.roll.stats(as_exact(exact))
        if type(variance) is Bounded:
            sd = bounded_root(sd, variance)
        return Stats(low, high, mean, variance, sd, *rest)

    def quantile(self, q: Number) -> Total:
        """The smallest total t with P(total <= t) >= q, where q is like 0.65, "65%" or "13/20".

        `prob(at_most=t)` gives the chance that t reaches.
        """
        return self._formula.roll.threshold(as_text("q", q), False)

    def target(self, q: Number) -> Total:
        """The highest total t with P(total >= t) >= q: the number to beat that often.

        `prob(at_least=t)` gives the chance that t reaches.

        >>> from pipsum import Roll
        >>> Roll("d20 + 5").target(0.65)
        13
        """
        return self._formula.roll.threshold(as_text("q", q), True)

    @overload
    def versus(self, other: Questions, *, exact: Literal[True]) -> Versus[Fraction]: ...
    @overload
    def versus(self, other: Questions, *, exact: Literal[False] | None = None) -> Versus[float]: ...
    @overload
    def versus(self, other: Questions, *, exact: bool | None) -> Versus[float | Fraction]: ...
    def versus(self, other: Questions, *, exact: bool | None = None) -> Any:
        """The chances that this roll is higher than, equal to and lower than `other`.

        The limits are those of this roll.
        """
        if not isinstance(other, Questions):
            raise wrong_type("other", "a Roll", other, "write it like versus(Roll('d20'))")
        return Versus(*self._formula.roll.versus(other._formula.roll, as_exact(exact)))
