"""Floats that are less accurate than they look. The native module sends each one through here.

The warnings quote no figures, so that Python shows one for a whole table and not one a row.
"""

from __future__ import annotations

import math

from ._errors import AccuracyWarning, warn

# The relative error that any float answer may have.
_TOLERANCE = 1e-12


class Bounded(float):
    """A float that could only be bounded: the truth is within `error_bound` of it.

    Arithmetic on it gives plain floats.
    """

    __slots__ = ("error_bound",)
    error_bound: float

    def __new__(cls, value: float, error_bound: float) -> Bounded:
        self = super().__new__(cls, value)
        self.error_bound = error_bound
        return self

    def __reduce__(self) -> tuple[type[Bounded], tuple[float, float]]:
        return Bounded, (float(self), self.error_bound)

    def __repr__(self) -> str:
        return f"Bounded({float(self)!r}, error_bound={self.error_bound!r})"

    def __str__(self) -> str:
        return repr(float(self))


def _bounded(value: float, bound: float, scale: float) -> Bounded:
    if bound > _TOLERANCE * scale:
        message = "an answer could only be bounded, and may be off by more than 1e-12 of its value"
        warn(f"{message}; see its error_bound", AccuracyWarning)
    return Bounded(value, bound)


def bounded_chance(value: float, bound: float) -> Bounded:
    return _bounded(value, bound, value)


def bounded_figure(value: float, bound: float) -> Bounded:
    """A mean may be 0, where no error is small beside it."""
    return _bounded(value, bound, max(abs(value), 1.0))


def bounded_log(log: float, log_bound: float) -> Bounded:
    """The logarithm of p ± b is within -log(1 - b/p) of that of p."""
    share = math.exp(log_bound - log) if log_bound < log else 1.0
    return _bounded(log, -math.log1p(-share) if share < 1 else math.inf, 1.0)


def bounded_root(root: float, square: Bounded) -> Bounded:
    """The root of v ± b is within b/√v, and also √b, of that of v."""
    bound = square.error_bound
    return Bounded(root, bound / max(root, math.sqrt(bound)) if bound else 0.0)


def underflowed(value: float) -> float:
    warn(
        "a chance is too small for a float, and came out as 0.0 or with few digits; "
        "use Roll.log_prob, Table.log_chances or exact=True",
        AccuracyWarning,
    )
    return value
