"""Questions that are not about one `Roll`."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, Literal, SupportsIndex, overload

from . import _core
from ._arguments import as_exact
from ._errors import ProgramWarning, warn, wrong_type
from ._limits import DEFAULT_LIMITS, Limits, as_limits
from ._table import Table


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
    outputs, warnings = _core.run(program, as_exact(exact), as_limits(limits))
    for warning in warnings:
        warn(warning, ProgramWarning)
    notes = tuple(warnings)
    return [Table(rows, label, notes, as_limits(limits)) for label, rows in outputs]
