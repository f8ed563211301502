"""Checks arguments, and puts them in the forms that the native module takes."""

from __future__ import annotations

import numbers
import operator
from decimal import Decimal
from fractions import Fraction
from typing import Optional, SupportsIndex, Union

from ._errors import InputError, LimitError, wrong_type

Number = Union[SupportsIndex, float, Fraction, Decimal, str]
Bounds = tuple[Optional[Union[int, str]], Optional[Union[int, str]]]

# The library reads numbers of up to 100,000 digits.
_MOST_BITS = 332_000


def as_text(name: str, value: object) -> str:
    """The number, written out exactly. A float stands for the decimal that it prints as."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return float.__repr__(value)
    if isinstance(value, numbers.Rational):
        return f"{_digits(name, int(value.numerator))}/{_digits(name, int(value.denominator))}"
    if isinstance(value, (Decimal, numbers.Real)):
        return str(value)
    return _digits(name, _index(name, value, "a number"))


def _digits(name: str, whole: int) -> str:
    if whole.bit_length() > _MOST_BITS:
        raise LimitError(f"{name} has too many digits", "give it with fewer than 99,000")
    # `str` refuses an int of more than 4300 digits.
    return str(Decimal(whole))


def _index(name: str, value: object, wanted: str) -> int:
    try:
        return operator.index(value)  # type: ignore[arg-type]
    except TypeError:
        raise wrong_type(name, wanted, value) from None


def as_total(name: str, value: object) -> int | str:
    if type(value) is int and -(2**63) <= value < 2**63:
        return value
    return as_text(name, value)


def as_bounds(at_least: object, at_most: object) -> Bounds:
    return (
        None if at_least is None else as_total("at_least", at_least),
        None if at_most is None else as_total("at_most", at_most),
    )


def as_whole(name: str, value: object, least: int, bits: int = 64) -> int:
    whole = _index(name, value, "an int")
    if whole < least:
        raise InputError(f"{name} must be at least {least}")
    if whole.bit_length() > bits:
        raise InputError(f"{name} must be less than 2**{bits}")
    return whole


def as_exact(exact: object) -> bool | None:
    return None if exact is None else bool(exact)
