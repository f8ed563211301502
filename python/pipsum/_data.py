"""The values of parameters, in the forms that the native module takes."""

from __future__ import annotations

import dataclasses
import math
import numbers
from collections import Counter
from collections.abc import Collection, Mapping, Set
from fractions import Fraction
from typing import Any, Union

from ._arguments import as_total, as_whole
from ._errors import InputError, LimitError, wrong_type
from ._operands import NUMBERS, is_bool

# A number, a formula (within data, the spelling of a number), or a kind of data and its contents.
Value = Union[int, str, tuple[str, Any]]
Parameters = tuple[tuple[str, Value], ...]

# The library's own limits. Here they put an end to a list that holds itself.
_DEEPEST = 32
_MOST_PARTS = 1_000_000


class Text(str):
    """Text as the whole value of a parameter, where a plain `str` is a formula.

    >>> from pipsum import Roll
    >>> Roll('@kind == "d6"', params={"kind": Text("d6")}).prob()
    1.0
    """

    __slots__ = ()


def as_parameters(params: Any) -> Parameters:
    if params is None:
        return ()
    named = params if type(params) is dict else _fields(params)
    if named is None:
        raise wrong_type("params", "a mapping from names to values", params)
    return tuple([_parameter(name, value) for name, value in named.items()])


def _parameter(name: object, value: object) -> tuple[str, Value]:
    if not isinstance(name, str):
        raise wrong_type("a parameter's name", "a str", name)
    if isinstance(value, str) and not isinstance(value, Text):
        return name, value
    return name, _Converter().value(name, value, 0)


def _fields(value: Any) -> Any:
    """Something with `items()`, if the value is a mapping, a record or a row of a frame."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, type):
        return None
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(type(value), "_asdict"):
        return value._asdict()
    # A row of a pandas frame has names where a column has numbers.
    is_series = hasattr(type(value), "to_dict") and getattr(value, "ndim", 0) == 1
    return value if is_series and any(isinstance(key, str) for key in value.index) else None


def _as_fraction(path: str, value: float) -> float | Fraction:
    """The decimal that it prints as or, if that is too long, a fraction that rounds to it."""
    printed = float.__repr__(value)
    decimal = Fraction(printed)
    if max(abs(decimal.numerator), decimal.denominator) < 2**63:
        return decimal if "e" in printed else value
    for digits in range(1, 19):
        near = decimal.limit_denominator(10**digits)
        if float(near) == value and abs(near.numerator) < 2**63:
            return near
    message = f"the parameter `{path}` is {printed}, which is no fraction of two 64-bit numbers"
    raise LimitError(message, "round it, or scale it")


class _Converter:
    def __init__(self) -> None:
        self.parts = 0

    def value(self, path: str, value: Any, depth: int) -> Value:
        self.parts += 1
        if depth > _DEEPEST or self.parts > _MOST_PARTS:
            raise LimitError(
                f"a value has at most {_MOST_PARTS} parts, nested at most {_DEEPEST} deep"
            )
        if isinstance(value, str):
            return "text", str.__str__(value)
        if is_bool(value) or isinstance(value, numbers.Integral):
            value = int(value)
        if isinstance(value, float) and value != value:
            help = "if it is an empty cell, fill it first, as with frame.fillna(0)"
            raise InputError(f"the parameter `{path}` is nan, which is not a number", help)
        if isinstance(value, float) and math.isfinite(value):
            value = _as_fraction(path, value)
        if isinstance(value, NUMBERS) or not getattr(value, "ndim", 1):
            return as_total(f"the parameter `{path}`", value)
        return self._compound(path, value, depth + 1)

    def _compound(self, path: str, value: Any, depth: int) -> Value:
        from ._questions import Questions
        from ._roll import Roll

        if isinstance(value, Questions):
            return "roll", value if isinstance(value, Roll) else Roll._of(value._formula)
        if isinstance(value, Set):
            # A set's own order differs from run to run, and would show in the order of texts.
            value = Counter(sorted(value, key=repr))
        if isinstance(value, Counter):
            name = f"a count in the parameter `{path}`"
            items = [(it, as_whole(name, copies, 0, bits=63)) for it, copies in value.items()]
            return "pool", tuple((self.value(path, it, depth), copies) for it, copies in items)
        if (fields := _fields(value)) is not None:
            named = fields.items()
            return "record", tuple(self._field(path, name, it, depth) for name, it in named)
        if hasattr(value, "columns"):
            help = 'give one row, or frame.to_dict("records") for a list of them'
            raise wrong_type(f"the parameter `{path}`", "one value", value, help)
        if isinstance(value, Collection) and not isinstance(value, (bytes, bytearray)):
            places = enumerate(value)
            return "list", tuple(self.value(f"{path}[{at}]", it, depth) for at, it in places)
        if hasattr(type(value), "__index__"):
            return as_total(f"the parameter `{path}`", value)
        wanted = "a number, text, a Roll, a list, a Counter or a dict"
        raise wrong_type(f"the parameter `{path}`", wanted, value)

    def _field(self, path: str, name: object, value: object, depth: int) -> tuple[str, Value]:
        if not isinstance(name, str):
            help = "for a pool give a Counter, and for a weighted die Roll.from_weights(…)"
            raise wrong_type(f"a field's name in `{path}`", "a str", name, help)
        return name, self.value(f"{path}.{name}", value, depth)
