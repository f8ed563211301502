"""Outcomes that need not be numbers, and the dice behind them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn, Union

from ._answers import Total
from ._errors import InputError
from ._rows import Rows


class Record:
    """An outcome with named fields, such as `Record(hits=2, crits=1)`. They are its attributes.

    A field is a number or text. As in the notation, neither their order nor a field that is 0
    matters to equality, and a record of zeros equals 0. `_asdict()` gives them all.
    """

    __slots__ = ("_absent", "_values")
    _absent: Sequence[str]
    _values: dict[str, Any]

    def __init__(self, /, **fields: Total | float | str) -> None:
        self.__setstate__((fields, ()))

    def _asdict(self) -> dict[str, Any]:
        return dict(self._values)

    def _key(self) -> object:
        return frozenset(item for item in self._values.items() if item[1] != 0) or 0

    def __getattr__(self, name: str) -> Any:
        if name in self._values or name in self._absent:
            return self._values.get(name, 0)
        raise AttributeError(f"{self!r} has no field {name!r}")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Record never changes")

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Record):
            return self._key() == other._key()
        return isinstance(other, int) and self._key() == other

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"Record({', '.join(f'{name}={value!r}' for name, value in self._values.items())})"

    def __getstate__(self) -> tuple[dict[str, Any], Sequence[str]]:
        return self._values, self._absent

    def __setstate__(self, state: tuple[dict[str, Any], Sequence[str]]) -> None:
        object.__setattr__(self, "_values", state[0])
        object.__setattr__(self, "_absent", state[1])


Outcome = Union[Total, str, Record, tuple[Any, ...]]


def record(values: dict[str, Any], known: Sequence[str]) -> Record:
    """For the native module. `known` are the fields that may be read, even if it lacks them."""
    made = Record.__new__(Record)
    made.__setstate__((values, known))
    return made


def columns_of(outcome: Outcome) -> dict[str, Any]:
    """For a row of a frame: each field, or else "outcome"."""
    return outcome._asdict() if isinstance(outcome, Record) else {"outcome": outcome}


@dataclass(frozen=True)
class RolledDie:
    """A die that was rolled, or a card that was drawn.

    Attributes:
        sides: How many faces the die has, or cards the deck had.
        faces: Each face that it showed: several if it was rerolled or compounded.
        value: What it came to after its modifiers, before any scoring.
        kept: False if a modifier such as `kh3` dropped this die.
        exploded: Whether it set off another roll.
    """

    sides: int
    faces: tuple[Outcome, ...]
    value: Outcome
    kept: bool
    exploded: bool


class Move(NamedTuple):
    """One line of a played game. Any of its three texts may be empty."""

    call: str
    dice: str
    choice: str


@dataclass(frozen=True)
class Rolled:
    """One random `outcome`, and as `detail` the formula with each die filled in.

    `dice` are in the order first rolled; None from `rolls`, or if they showed over 10,000 faces.
    A game also has its `moves`, which Jupyter shows as a table.
    """

    outcome: Outcome
    detail: str
    dice: tuple[RolledDie, ...] | None = field(default=None, repr=False, compare=False)
    moves: tuple[Move, ...] = field(default=(), repr=False, compare=False)

    def _repr_html_(self) -> str | None:
        moves = Rows(f"result: {self.outcome}", (move._asdict() for move in self.moves))
        return moves._repr_html_() if moves else None

    @property
    def total(self) -> Total:
        """The outcome, which must be a number."""
        if isinstance(self.outcome, (str, Record, tuple)):
            raise InputError(f"this came to {self.outcome!r}, which is no total", "read .outcome")
        return self.outcome
