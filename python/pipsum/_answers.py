"""The records that answers come in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Generic, TypeVar, Union

Total = Union[int, Fraction]
Number_co = TypeVar("Number_co", bound=Union[float, Fraction], covariant=True)


@dataclass(frozen=True)
class Stats(Generic[Number_co]):
    """The statistics of a roll.

    Attributes:
        min: The lowest total; None if totals fall without end, or it is not known.
        max: The highest total; None if totals rise without end, or it is not known.
        mean: The average total.
        variance: The average squared distance from the mean.
        sd: The standard deviation, always a float.
        median: The smallest total t with P(total <= t) >= 1/2; None if it could not be decided.
        mode: The smallest most likely total; None if it could not be decided.
        endless_below, endless_above: Whether totals are known to fall, or rise, without end.
    """

    min: Total | None
    max: Total | None
    mean: Number_co
    variance: Number_co
    sd: float
    median: Total | None
    mode: Total | None
    endless_below: bool = False
    endless_above: bool = False


@dataclass(frozen=True)
class Versus(Generic[Number_co]):
    """The chances that one roll is higher than, equal to and lower than another.

    It unpacks in that order.
    """

    win: Number_co
    tie: Number_co
    lose: Number_co

    def __iter__(self) -> Iterator[Number_co]:
        return iter((self.win, self.tie, self.lose))


@dataclass(frozen=True)
class Bin:
    """The `chance` of a total from `low` to `high`, both included."""

    low: Total
    high: Total
    chance: float
