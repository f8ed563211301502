"""Questions that are not about one `Roll`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache
from typing import Any, Literal, SupportsIndex, overload

from . import _core, _made
from ._arguments import as_exact, as_whole
from ._errors import InputError, LimitError, ProgramWarning, warn, wrong_type
from ._limits import DEFAULT_LIMITS, Limits, as_limits
from ._made import Made
from ._questions import Questions
from ._roll import Operand, Roll, limits_of
from ._table import Table

# What each combination of outcomes takes, here and in the native module.
_COMBINATION_BYTES = 1000


def d(sides: SupportsIndex | Roll) -> Roll:
    """A die with the faces 1 to `sides`, which may itself be rolled.

    >>> (3 @ d(6)).mean()
    10.5
    """
    if isinstance(sides, Questions):
        return Roll("d(@sides)", params={"sides": sides})
    return Roll(f"d{as_whole('sides', sides, 1, bits=63)}")


def map(change: Callable[..., Operand | str], *rolls: object, exact: bool | None = None) -> Roll:
    """The roll of `change(first, second, …)` for the outcomes of separate rolls.

    It lists them as `Roll.map` does. An argument that is not a roll is passed on as it is.

    >>> map(max, d(20), d(20)).mean()
    13.825
    """
    if not callable(change):
        raise wrong_type("the first argument", "a function of the outcomes", change)
    listed = {
        place: Roll._of(it._formula)._listed(exact)
        for place, it in enumerate(rolls)
        if isinstance(it, Questions)
    }
    if not listed:
        raise InputError("there is no roll to map", "give one or more after the function")
    count = math.prod(len(it.outcomes) for it in listed.values())
    if count * _COMBINATION_BYTES > limits_of(*rolls)[1]:
        error = LimitError(
            f"the {count} combinations of outcomes would not fit within the memory limit",
            "map two rolls at a time, or use operators, which list nothing",
        )
        error.code = "memory-limit"
        raise error

    def after(*known: object) -> Any:
        place = len(known)
        if place == len(rolls):
            return change(*known)
        if place not in listed:
            return after(*known, rolls[place])
        return listed[place].mapped(lambda outcome: after(*known, outcome))

    made: Roll = after()
    return made


def mode(faces: Iterable[SupportsIndex]) -> int:
    """The smallest most likely total of dice with these numbers of faces, each numbered from 1.

    >>> mode([3, 2, 3])
    5
    """
    return _core.modes_of_faces(_as_faces(faces), None)


def modes(faces: Iterable[SupportsIndex]) -> list[tuple[int, int]]:
    """Every most likely total of dice with these numbers of faces, as inclusive ranges.

    >>> modes([3, 2, 3])
    [(5, 6)]
    """
    return _core.modes_of_faces(_as_faces(faces), DEFAULT_LIMITS)


def _as_faces(faces: Any) -> Iterable[SupportsIndex]:
    if not isinstance(faces, (str, bytes)):
        try:
            return iter(faces)  # type: ignore[no-any-return]
        except TypeError:
            pass
    raise wrong_type("faces", "a list of ints", faces, "for a formula, use Roll(formula).mode()")


@overload
def run(
    program: str, *, exact: Literal[True], limits: Limits | None = None
) -> list[Table[Fraction]]: ...
@overload
def run(
    program: str, *, exact: Literal[False] | None = None, limits: Limits | None = None
) -> list[Table[float]]: ...
@overload
def run(
    program: str, *, exact: bool | None, limits: Limits | None = None
) -> list[Table[float | Fraction]]: ...
def run(program: str, *, exact: bool | None = None, limits: Limits | None = None) -> Any:
    """Runs the text of an AnyDice program, and gives a table for each `output`.

    The program's warnings are issued as `ProgramWarning`, and kept in each table's `notes`.

    >>> [table] = run('output 2d2 named "two coins"', exact=True)
    >>> table.label, table[3]
    ('two coins', Fraction(1, 2))
    """
    if not isinstance(program, str):
        raise wrong_type("program", "a str", program, "give the program's text")
    native = as_limits(limits)
    outputs, warnings = _core.run(program, as_exact(exact), native)
    for warning in warnings:
        warn(warning, ProgramWarning)
    notes = tuple(warnings)

    def table(place: int, label: str, rows: _core.Table) -> Table[Any]:
        @cache
        def source() -> Made:
            roll = rows.to_roll(None, native)
            return Made(_made.output, native, (), program, as_exact(exact), place, roll=roll)

        return Table(rows, label, notes, source)

    return [table(place, *output) for place, output in enumerate(outputs)]
