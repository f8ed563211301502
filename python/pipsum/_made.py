"""Rolls that have no text of their own. Each keeps how it was made, so that it can be pickled."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Union

from . import _core
from ._formula import Formula, yes_or_no
from ._limits import NativeLimits

Source = Union[Formula, "Made"]


class Made:
    """Stands in for the `Formula` of the roll `make(limits, parts, *more)`, which has one reading.

    A part is a `Source`, an outcome in its native form, or None. `roll` spares the work of `make`.
    """

    __slots__ = ("limits", "make", "more", "parts", "roll", "understood")

    def __init__(
        self,
        make: Callable[..., _core.Roll],
        limits: NativeLimits,
        parts: Sequence[object],
        *more: object,
        roll: _core.Roll | None = None,
    ) -> None:
        self.make, self.limits, self.parts, self.more = make, limits, parts, more
        self.roll = self.understood = roll or make(limits, natives(parts), *more)

    @property
    def text(self) -> str:
        return self.roll.reading()

    @property
    def label(self) -> str:
        return self.text

    @property
    def question(self) -> _core.Roll:
        return yes_or_no(self.roll)

    def __reduce__(self) -> tuple[Any, ...]:
        return Made, (self.make, self.limits, self.parts, *self.more)


def natives(parts: Sequence[object]) -> list[Any]:
    return [part.understood if isinstance(part, (Formula, Made)) else part for part in parts]


def in_order_made(last: Source) -> list[Source]:
    """Each step after all its parts. Pickled in this order, a long chain needs no recursion."""
    done: dict[Source, None] = {}
    pending = [(last, False)]
    while pending:
        step, is_ready = pending.pop()
        if is_ready or isinstance(step, Formula):
            done[step] = None
        elif step not in done:
            pending.append((step, True))
            pending.extend((it, False) for it in step.parts if isinstance(it, (Formula, Made)))
    return list(done)


def combined(limits: NativeLimits, parts: list[Any], symbol: str) -> _core.Roll:
    return _core.combine(symbol, parts[0], parts[-1], limits)


def weighted(
    limits: NativeLimits, parts: list[Any], weights: Sequence[tuple[bytes, bytes]]
) -> _core.Roll:
    return _core.from_weights([(it, *weight) for it, weight in zip(parts, weights)], limits)


def field(_: NativeLimits, parts: list[_core.Roll], name: str) -> _core.Roll:
    return parts[0].field(name)


def replaced(limits: NativeLimits, parts: list[Any], exact: bool | None) -> _core.Roll:
    """The first part, with the others in place of its outcomes."""
    roll: _core.Roll = parts[0]
    return roll.table((None, None), exact).to_roll(parts[1:], limits)


def output(
    limits: NativeLimits, _: list[Any], program: str, exact: bool | None, place: int
) -> _core.Roll:
    return _core.run(program, exact, limits)[0][place][1].to_roll(None, limits)


def limited(limits: NativeLimits, parts: list[Any]) -> _core.Roll:
    return _core.combine("", parts[0], parts[0], limits)
