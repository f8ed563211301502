"""Estimates from random plays."""

from __future__ import annotations

from typing import Any, NamedTuple

from ._arguments import Number, as_bounds, as_total
from ._errors import InputError
from ._formula import check_text
from ._made import Source
from ._operands import as_native
from ._outcomes import Outcome, Record, columns_of
from ._rows import Rows


class Estimate(NamedTuple):
    """A figure from a sample, with its 95% interval. A mean has none if all the plays agree."""

    value: float
    low: float | None
    high: float | None


class Sample(Rows):
    """A dict for each outcome that was seen, as in `Table.rows`. `Roll.sample` makes one.

    "P(outcome)" is its share of the plays, and "P(low)" and "P(high)" are the 95% interval.

    Attributes:
        plays: How many were made.
        seed: What makes the same plays again, here and on the command line.
    """

    def __init__(self, source: Source, plays: int, seed: int) -> None:
        self.plays, self.seed, self._source = plays, seed, source
        label, roll = source.label, source.understood
        self._roll, self._native = roll, roll.sample(plays, seed)
        names = ("P(outcome)", "P(low)", "P(high)")
        seen = self._native.rows()
        rows = (columns_of(outcome) | dict(zip(names, share)) for outcome, share in seen)
        super().__init__(f"{label}: estimated from {plays:,} plays, with 95% intervals", rows)

    def mean(self) -> Estimate:
        """The average total."""
        return Estimate(*self._native.mean())

    def prob(
        self,
        *,
        eq: Number | Outcome | None = None,
        at_least: Number | None = None,
        at_most: Number | None = None,
    ) -> Estimate:
        """The chance of an outcome or a range of totals; with neither, of a yes."""
        bounds = as_bounds(at_least, at_most)
        if eq is None and bounds == (None, None):
            # As a question, `3d6>=5` compares the total, so the same dice are read anew.
            question = self._source.question
            return Estimate(*question.sample(self.plays, self.seed).between((1, None)))
        if eq is None:
            return Estimate(*self._native.between(bounds))
        if bounds != (None, None):
            raise InputError("eq cannot go with at_least or at_most", "give one total or a range")
        check_text(self._roll, eq)
        is_named = isinstance(eq, (Record, tuple, list)) or self._roll.is_named()
        return Estimate(*self._native.of(as_native("eq", eq) if is_named else as_total("eq", eq)))

    def __reduce__(self) -> tuple[Any, ...]:
        """The seed makes the same plays again."""
        return Sample, (self._source, self.plays, self.seed)
