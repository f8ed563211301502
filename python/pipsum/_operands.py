"""Outcomes and weights, in the forms that the native module takes."""

from __future__ import annotations

import numbers
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ._arguments import as_text, as_total
from ._errors import InputError, LimitError, wrong_type
from ._outcomes import Record

NUMBERS = (int, numbers.Real, Decimal)

_DEEPEST_LIST = 8


def is_bool(value: object) -> bool:
    """NumPy's bool is no subclass of Python's."""
    kind = getattr(getattr(value, "dtype", None), "kind", None)
    return isinstance(value, bool) or (kind == "b" and not getattr(value, "ndim", 0))


def as_native(name: str, outcome: object, depth: int = 0) -> Any:
    """A bare string spells a number there, so text goes in a tuple."""
    if isinstance(outcome, Record):
        return {field: _plain(f"`{field}`", it) for field, it in outcome._asdict().items()}
    if isinstance(outcome, (tuple, list)):
        if depth == _DEEPEST_LIST:
            raise LimitError(f"lists are nested more than {_DEEPEST_LIST} deep")
        return [as_native("an item of a list", item, depth + 1) for item in outcome]
    if isinstance(outcome, (str, *NUMBERS)):
        return _plain(name, outcome)
    help = "for several values at once, write Record(hits=2, crits=1)"
    raise wrong_type(name, "a number, text, a tuple, a Record or a Roll", outcome, help)


def _plain(name: str, value: object) -> object:
    return (value,) if isinstance(value, str) else as_total(name, value)


def as_weight(weight: object) -> tuple[bytes, bytes]:
    """The numerator and denominator as bytes, lowest first, since they may be of any size."""
    if not isinstance(weight, NUMBERS):
        raise wrong_type("a weight", "a number", weight)
    if isinstance(weight, numbers.Rational):
        above, below = int(weight.numerator), int(weight.denominator)
    else:
        decimal = Decimal(as_text("a weight", weight))
        # One such as 1e-999999999 would take long to convert.
        if not decimal.is_finite() or abs(decimal.adjusted()) > 100_000:
            raise InputError(f"a weight cannot be {weight}", "give an int or a Fraction")
        above, below = Fraction(decimal).as_integer_ratio()
    if above < 0:
        raise InputError("a weight cannot be negative")
    return _bytes(above), _bytes(below)


def _bytes(whole: int) -> bytes:
    return whole.to_bytes(whole.bit_length() // 8 + 1, "little")
