"""Answers that are lists of dicts, which `pandas.DataFrame` takes as they are."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

# Jupyter shows no more rows than this.
_MOST_SHOWN = 200


class Rows(list[dict[str, Any]]):
    """A list of dicts with the same keys, which Jupyter shows as a table under its `caption`."""

    def __init__(self, caption: str, rows: Iterable[dict[str, Any]]) -> None:
        super().__init__(rows)
        self.caption = caption

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Iterable[object]) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(_shown(cell))}</{tag}>' for cell in cells)}</tr>"

        shown, caption = self[:_MOST_SHOWN], self.caption
        if len(shown) < len(self):
            caption += f" (the first {len(shown)} of {len(self)} rows)"
        columns = list(dict.fromkeys(key for row in shown for key in row))
        body = "".join(line("td", (row.get(key, "") for key in columns)) for row in shown)
        # These classes keep Jupyter from reading a `$` in the text as mathematics.
        table = '<table class="tex2jax_ignore mathjax_ignore">'
        return f"{table}<caption>{escape(caption)}</caption>{line('th', columns)}{body}</table>"


def _shown(cell: object) -> str:
    return f"{cell:.9g}" if type(cell) is float else str(cell)


class Strategy(Rows):
    """What one `best` or `least` chose: a dict for each situation.

    Each has the names that make up the situation, then "option taken", and "picked NAME" for each
    `for` of the choice. A value that is not a whole number is spelled as in a formula.

    Attributes:
        choice: The text of the choice. In a composed roll it is empty, and options without a label
            are numbered from 0.
    """

    def __init__(self, choice: str, names: Sequence[str], rows: Iterable[Any]) -> None:
        super().__init__(choice, ())
        self.choice = choice
        for situation, place, option, picks in rows:
            row = dict(zip(names, map(_plain, situation)))
            row["option taken"] = option or place
            self.append(row | picked(picks))


def picked(picks: Iterable[tuple[str, str]]) -> dict[str, Any]:
    return {f"picked {name}": _plain(value) for name, value in picks}


def _plain(spelled: str) -> int | str:
    return int(spelled) if re.fullmatch(r"-?[0-9]+", spelled) else spelled
