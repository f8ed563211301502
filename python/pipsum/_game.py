"""A file of defs and rolls."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any
from weakref import WeakValueDictionary

from . import _core
from ._data import Parameters, as_parameters
from ._errors import wrong_type
from ._formula import Formula, as_dialect
from ._limits import Limits, as_limits
from ._roll import Roll


class Game(Mapping[str, Roll]):
    """A read-only mapping from the labels of a file to its rolls. `load` makes one.

    A roll without a label goes by its text, and a second roll named "a" is "a (2)". Each is read
    when it is looked up, so a broken one leaves the others usable. Games of the same text and
    settings are equal.
    """

    __slots__ = ("_arguments", "_entries", "_file", "_limits", "_rolls")

    def __init__(self, text: str, params: Parameters, dialect: object, limits: object) -> None:
        if not isinstance(text, str):
            raise wrong_type("text", "a str", text, "give the file's text")
        as_limits(limits)
        self._limits = limits
        self._arguments = (text, params, dialect, limits)
        self._file = _core.Game(text, params, as_dialect(dialect))
        # A roll can hold all that was solved for it, so it lives only as long as it is used.
        self._rolls: WeakValueDictionary[str, Roll] = WeakValueDictionary()
        self._entries: dict[str, tuple[int, str]] = {}
        uses: dict[str, int] = {}
        for place, (label, formula) in enumerate(self._file.entries()):
            key = name = formula if label is None else label
            while key in self._entries:
                uses[name] = uses.get(name, 1) + 1
                key = f"{name} ({uses[name]})"
            self._entries[key] = (place, formula)

    def roll(self, formula: str, *, params: Mapping[str, Any] | None = None) -> Roll:
        """Any formula over the file's defs. `params` override those given to `load`."""
        return Roll._of(Formula(formula, as_parameters(params), None, self._limits, self))

    def __getitem__(self, label: str) -> Roll:
        place, text = self._entries[label]
        roll = self._rolls.get(label)
        if roll is None:
            formula = Formula(text, (), None, self._limits, self, (place, label))
            roll = self._rolls.setdefault(label, Roll._of(formula))
        return roll

    def __contains__(self, label: object) -> bool:
        return label in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def _key(self) -> object:
        text, params, dialect, limits = self._arguments
        return text, frozenset(params), dialect, as_limits(limits)

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Game) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, self._arguments

    def __repr__(self) -> str:
        return f"<pipsum.Game {list(self._entries)!r}>"


def load(
    text: str,
    *,
    params: Mapping[str, Any] | None = None,
    dialect: str | None = None,
    limits: Limits | None = None,
) -> Game:
    """Reads the text of a game file. The settings are as for `Roll`, and hold for all its rolls.

    `params` override the file's `set` lines. One that sweeps several values needs a single one.

    >>> game = load('def hit(bonus) = d20 + bonus >= 15\\n"Sword": hit(5)')
    >>> game["Sword"].prob(), game.roll("hit(0)").prob()
    (0.55, 0.3)
    """
    return Game(text, as_parameters(params), dialect, limits)
