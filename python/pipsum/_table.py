"""Tables of outcomes and chances, and their charts."""

from __future__ import annotations

import math
import numbers
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from . import _core
from ._answers import Number_co
from ._errors import Error, InputError, wrong_type
from ._limits import DEFAULT_LIMITS
from ._made import Source
from ._operands import as_native
from ._outcomes import Outcome, columns_of
from ._questions import Questions

if TYPE_CHECKING:
    from ._roll import Roll

_VIEWS = ("exactly", "at-least", "at-most")


class Table(Questions, Mapping[Any, Number_co]):
    """A read-only mapping from each possible outcome to its chance.

    `Roll.table` and `run` make tables. Totals come first, rising: each an int, or a Fraction if it
    is not whole. Then comes text in the order first written, and then each `Record`. A chance is a
    Fraction if the table was asked for with `exact=True`, and otherwise a float. Rows become Python
    objects only as they are read.

    A whole table answers `mean`, `prob` and the other questions of a roll. If it came from one,
    the answers are that roll's, so they take in what an endless table leaves out.

    `print` shows a table as the command line does, and Jupyter shows it as a chart.
    """

    __slots__ = ("_label", "_notes", "_rows", "_source")

    def __init__(
        self,
        rows: _core.Table,
        label: str,
        notes: tuple[str, ...],
        source: Callable[[], Source],
    ) -> None:
        """`source` gives the roll that has this table."""
        self._rows = rows
        self._label = label
        self._notes = notes
        self._source = source

    @property
    def _formula(self) -> Source:
        if self._rows.is_part():
            raise InputError(
                "a part of a table is not a roll",
                "ask the roll itself, or use Roll.from_weights(dict(table)) for just these totals",
            )
        return self._source()

    def to_roll(self) -> Roll:
        """The roll that has this table."""
        from ._roll import Roll

        return Roll._of(self._formula)

    @property
    def label(self) -> str:
        """The roll's formula, or the name of a program's output."""
        return self._label

    @property
    def notes(self) -> tuple[str, ...]:
        """The roll's notes, or the program's warnings."""
        return self._notes

    @property
    def exact(self) -> bool:
        """Whether the chances are Fractions."""
        return self._rows.is_exact()

    @property
    def cut_short(self) -> bool:
        """Whether a program's explode depth or function depth cut this output short."""
        return self._rows.is_cut_short()

    @property
    def beyond(self) -> Number_co | None:
        """For a roll that need never end, the chance of all that is left out; otherwise None."""
        return self._rows.beyond()  # type: ignore[no-any-return]

    @property
    def error_bound(self) -> float | None:
        """If the rows could only be bounded, how far the truth may be from any; otherwise None."""
        return self._rows.error_bound()

    @property
    def totals(self) -> array[Any]:
        """A new array of the totals: 64-bit ints, or floats if any total is not whole."""
        rows = self._rows
        return rows.numerators() if rows.are_whole() else rows.float_totals()

    @property
    def chances(self) -> array[float]:
        """A new array of the chances as floats, with an `AccuracyWarning` if any underflows."""
        return self._rows.chances(False)

    @property
    def log_chances(self) -> array[float]:
        """A new array of the chances' natural logarithms, which never underflow."""
        return self._rows.chances(True)

    @property
    def denominator(self) -> int | None:
        """What `counts` are out of; None unless the table is exact."""
        return self._rows.denominator()

    @property
    def counts(self) -> list[int] | None:
        """A new list of the ways to roll each outcome; None unless the table is exact."""
        return self._rows.counts() if self.exact else None

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A new list for `pandas.DataFrame`: each field or else "outcome", then "P(outcome)"."""
        return [columns_of(it) | {"P(outcome)": chance} for it, chance in self.items()]

    def __getitem__(self, key: Outcome | float) -> Number_co:
        chance: Number_co | None = self._rows.chance(key if type(key) is int else _key(key))
        if chance is None:
            raise KeyError(key)
        return chance

    def __contains__(self, key: object) -> bool:
        return self._rows.contains(_key(key))

    def __iter__(self) -> Iterator[Any]:
        return self._keys(iter)

    def __reversed__(self) -> Iterator[Any]:
        return self._keys(reversed)

    def _keys(self, order: Callable[[Any], Iterator[Any]]) -> Iterator[Any]:
        if named := self._rows.named():
            return order(named)
        numerators = order(self._rows.numerators())
        if self._rows.are_whole():
            return numerators
        pairs = zip(numerators, order(self._rows.denominators()))
        return (above if below == 1 else Fraction(above, below) for above, below in pairs)

    def __len__(self) -> int:
        return self._rows.len()

    def __repr__(self) -> str:
        facts = [f"{len(self)} row{'' if len(self) == 1 else 's'}"]
        facts.append("exact" if self.exact else "floats")
        if self.error_bound is not None:
            facts.append(f"each within {self.error_bound:.2g}")
        if self._rows.is_endless():
            facts.append("endless")
        if self.cut_short:
            facts.append("cut short")
        return f"<pipsum.Table {self._label!r}: {', '.join(facts)}>"

    def __str__(self) -> str:
        text = _core.render([(self._label, self._rows)], "exactly", False, DEFAULT_LIMITS)
        return text.rstrip("\n")

    def _repr_svg_(self) -> str:
        return str(chart(self))

    def __copy__(self) -> Table[Number_co]:
        return self

    def __deepcopy__(self, memo: object) -> Table[Number_co]:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Table cannot be pickled; pickle dict(table), or its Roll")


def _key(key: object) -> object:
    """Any number that equals a total finds its row, as in a dict."""
    if isinstance(key, Decimal):
        # A decimal such as 1e-999999999 would take long to convert.
        is_near = key.is_finite() and (not key or abs(key.adjusted()) < 20)
        key = Fraction(key) if is_near else None
    if isinstance(key, numbers.Real) and not isinstance(key, numbers.Rational):
        key = Fraction(float(key)) if math.isfinite(key) else None
    try:
        return as_native("a key", key)
    except Error:
        return None


class Chart(str):
    """The text of an SVG image, which Jupyter shows as a picture."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(self)


def chart(
    tables: Table[Any] | Iterable[Table[Any]] | Mapping[Any, Table[Any]],
    *,
    view: Literal["exactly", "at-least", "at-most"] = "exactly",
) -> Chart:
    """Draws a table, or several together. A dict of tables gives each its name.

    `view` chooses the chance shown for each total: of that total, of it or more, or of it or less.
    """
    if view not in _VIEWS:
        raise InputError(f"there is no view named {view!r}", f"choose one of {', '.join(_VIEWS)}")
    if isinstance(tables, Table) or not isinstance(tables, Iterable):
        tables = [tables]
    labelled = []
    named = tables.items() if isinstance(tables, Mapping) else ((None, it) for it in tables)
    for name, table in named:
        if not isinstance(table, Table):
            raise wrong_type("what is charted", "a Table", table, "call .table() on a Roll")
        labelled.append((table._label if name is None else str(name), table._rows))
    if not labelled:
        raise InputError("there are no tables to chart")
    return Chart(_core.render(labelled, view, True, DEFAULT_LIMITS))
