"""Outcomes that need not be numbers, and the strategies behind them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from html import escape
from typing import Any, NoReturn, Union

from . import _core
from ._answers import Number_co, Total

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
        return frozenset(field for field in self._values.items() if field[1] != 0) or 0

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


Outcome = Union[Total, str, Record]


def as_outcome(native: Any, known: Sequence[str]) -> Outcome:
    """`known` are the fields that a record may be asked for, even if it lacks them."""
    if not isinstance(native, dict):
        return native  # type: ignore[no-any-return]
    record = Record.__new__(Record)
    record.__setstate__((native, known))
    return record


def outcomes_of(rows: _core.Outcomes, known: Sequence[str]) -> list[Outcome]:
    """Among records, each gets every field that occurs, and 0 is the empty one."""
    zeros = dict.fromkeys(rows.fields(), 0)
    return [
        as_outcome({**zeros, **(it or {})}, known)
        if zeros and (it == 0 or type(it) is dict)
        else it
        for it in rows.outcomes()
    ]


class Outcomes(Mapping[Outcome, Number_co]):
    """A read-only mapping from each possible outcome to its chance. `Roll.outcomes` makes one.

    Numbers come first, then text in the order first written, then records.
    """

    __slots__ = ("_beyond", "_chances")

    def __init__(self, rows: _core.Outcomes, known: Sequence[str]) -> None:
        self._chances: dict[Outcome, Number_co] = dict(
            zip(outcomes_of(rows, known), rows.chances())
        )
        self._beyond: Number_co | None = rows.beyond()

    @property
    def beyond(self) -> Number_co | None:
        """The chance of the runs that were not followed to their end, if any; at most 1e-12."""
        return self._beyond

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A new list for `pandas.DataFrame`: each field or else "outcome", then "P(outcome)"."""
        return [
            {**(it._asdict() if isinstance(it, Record) else {"outcome": it}), "P(outcome)": chance}
            for it, chance in self._chances.items()
        ]

    def __getitem__(self, outcome: Outcome) -> Number_co:
        return self._chances[outcome]

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self._chances)

    def __len__(self) -> int:
        return len(self._chances)

    def __repr__(self) -> str:
        return f"Outcomes({self._chances!r})"

    def _repr_html_(self) -> str:
        return _html("", self.rows)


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
        return _html(self.choice, self)


def _plain(spelled: str) -> int | str:
    return int(spelled) if re.fullmatch(r"-?[0-9]+", spelled) else spelled


def _html(caption: str, rows: list[dict[str, Any]]) -> str:
    def line(tag: str, cells: Iterable[object]) -> str:
        texts = (f"{cell:.6g}" if isinstance(cell, float) else _brief(cell) for cell in cells)
        return f"<tr>{''.join(f'<{tag}>{escape(text)}</{tag}>' for text in texts)}</tr>"

    shown = rows[:_MOST_SHOWN]
    columns = dict.fromkeys(name for row in shown for name in row)
    if len(shown) < len(rows):
        caption += f" (the first {len(shown)} of {len(rows)} rows)"
    body = "".join(line("td", (row.get(name, "") for name in columns)) for row in shown)
    # These classes keep Jupyter from reading a `$` in the text as mathematics.
    table = '<table class="tex2jax_ignore mathjax_ignore">'
    return f"{table}<caption>{escape(caption)}</caption>{line('th', columns)}{body}</table>"


def _brief(cell: object) -> str:
    if isinstance(cell, Fraction) and cell.denominator.bit_length() > 128:
        return f"about {Decimal(cell.numerator) / Decimal(cell.denominator):.6g}"
    return str(cell)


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


@dataclass(frozen=True)
class Played:
    """One random `outcome`, its `detail` as for `Rolled`, and its `dice` in the order first rolled.

    `dice` is None if they showed more than 10,000 faces.
    """

    outcome: Outcome
    detail: str
    dice: tuple[RolledDie, ...] | None
