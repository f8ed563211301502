"""A file of defs and rolls."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, SupportsIndex
from weakref import WeakValueDictionary

from . import _core
from ._arguments import Number, as_exact, as_total, as_whole
from ._data import Parameters, as_parameters
from ._errors import InputError, LimitError, wrong_type
from ._formula import Formula, as_dialect
from ._limits import Limits, as_limits
from ._roll import Roll
from ._rows import Rows

_MOST_VALUES = 100_000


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
        self._arguments = (text, params, as_dialect(dialect), limits)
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

    def find(
        self,
        goal: str | None = None,
        *,
        over: Mapping[str, Iterable[Number]] | None = None,
        params: Mapping[str, Any] | None = None,
        top: SupportsIndex | None = None,
        exact: bool | None = None,
    ) -> Rows:
        """Searches as the file's `find` line says, or for `goal`: what would follow that word.

        It varies the file's `set` lines and `over`, which gives names their numbers, or a str as
        in a `set` line. Each of the `top` best combinations (10) has those names and the "value" of
        the figure. For `a == b` there is one, whose "value" is that of the parameter.

        >>> load("").find("least abs(mean((@n)d6) - 20)", over={"n": range(1, 11)}, top=2)
        [{'n': 6, 'value': 1.0}, {'n': 5, 'value': 2.5}]
        """
        if goal is not None and not isinstance(goal, str):
            raise wrong_type("goal", "a str", goal, 'write it like "least abs(mean(@x) - 20)"')
        if over is not None and not isinstance(over, Mapping):
            raise wrong_type("over", "a mapping from names to their values", over)
        varied = {name: _spelled(name, values) for name, values in (over or {}).items()}
        given = as_parameters(params) + as_parameters(varied)
        _, loaded, dialect, limits = self._arguments
        names = {_key(name) for name, _ in given}
        settings = tuple(it for it in loaded if _key(it[0]) not in names), given, dialect
        line = None if goal is None else f"find {goal.removeprefix('find ')}"
        most = None if top is None else as_whole("top", top, 1, bits=32)
        found = _core.find(self._file, line, settings, most, as_exact(exact), as_limits(limits))
        rows = (
            {"@value" if name == "value" else name: it for name, it in values} | {"value": value}
            for values, value in found
        )
        return Rows(line or "find", rows)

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

    def _identity(self) -> object:
        text, params, dialect, limits = self._arguments
        return text, frozenset(params), dialect, as_limits(limits)

    def __eq__(self, other: object) -> bool:
        return self._identity() == other._identity() if isinstance(other, Game) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, self._arguments

    def __repr__(self) -> str:
        return f"<pipsum.Game {list(self._entries)!r}>"


def _key(name: str) -> str:
    return name.removeprefix("@").strip().lower()


def _spelled(name: str, values: Any) -> str:
    """Numbers as a `set` line lists them."""
    if isinstance(values, str):
        return values
    if not isinstance(values, Iterable):
        raise wrong_type(f"the values of `{name}`", "a list or a range", values, "or use params")
    listed = list(islice(values, _MOST_VALUES + 1))
    if not listed or any(isinstance(value, str) for value in listed):
        help = 'for formulas, give one str, as in "d6, 2d4"'
        raise InputError(f"the values of `{name}` must be one or more numbers", help)
    if len(listed) > _MOST_VALUES:
        raise LimitError(f"a parameter has at most {_MOST_VALUES} values")
    return ", ".join(str(as_total(f"a value of `{name}`", value)) for value in listed)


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
