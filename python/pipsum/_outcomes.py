"""Outcomes that need not be numbers, and the strategies behind them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple, NoReturn, Union

from ._answers import Total
from ._errors import InputError

# Jupyter shows no more rows than this.
_MOST_SHOWN = 200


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


class Strategy(list[dict[str, Any]]):
    """What one `best` or `least` chose: a list of dicts, one for each situation.

    Each has the names that make up the situation, then "option taken", and "picked NAME" for each
    `for` of the choice. A value that is not a whole number is spelled as in a formula.

    Attributes:
        choice: The text of the choice. In a composed roll it is empty, and options are numbered
            from 0.
    """

    def __init__(self, choice: str, names: Sequence[str], rows: Iterable[Any]) -> None:
        self.choice = choice
        for situation, place, option, picks in rows:
            row = dict(zip(names, map(_plain, situation)))
            row["option taken"] = option or place
            self.append(row | {f"picked {name}": _plain(value) for name, value in picks})

    def _repr_html_(self) -> str:
        shown, caption = self[:_MOST_SHOWN], self.choice
        if len(shown) < len(self):
            caption += f" (the first {len(shown)} of {len(self)} rows)"
        return _html_table(caption, self[0] if self else (), (row.values() for row in shown))


def _html_table(caption: str, head: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    def line(tag: str, cells: Iterable[object]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line("td", row) for row in rows)
    # These classes keep Jupyter from reading a `$` in the text as mathematics.
    table = '<table class="tex2jax_ignore mathjax_ignore">'
    return f"{table}<caption>{escape(caption)}</caption>{line('th', head)}{body}</table>"


def _plain(spelled: str) -> int | str:
    return int(spelled) if re.fullmatch(r"-?[0-9]+", spelled) else spelled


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
        shown, caption = self.moves[:_MOST_SHOWN], f"result: {self.outcome}"
        if len(shown) < len(self.moves):
            caption += f" (the first {len(shown)} of {len(self.moves)} moves)"
        return _html_table(caption, Move._fields, shown) if shown else None

    @property
    def total(self) -> Total:
        """The outcome, which must be a number."""
        if isinstance(self.outcome, (str, Record, tuple)):
            raise InputError(f"this came to {self.outcome!r}, which is no total", "read .outcome")
        return self.outcome
