"""The exceptions and warnings."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable
from types import FrameType

# The argument that lifts the limit behind each of these codes.
_ARGUMENTS = {
    "time-limit": "Limits.max_seconds",
    "memory-limit": "Limits.max_memory",
    "not-exact": "exact=False",
}


class Error(Exception):
    """What `InputError` and `LimitError` have in common.

    Attributes:
        message: The cause, as the command line words it.
        code: A name for the cause that stays the same in later releases, such as "time-limit".
        help: What to write or ask instead, or None.
        source: The formula or program at fault. This and the next three are None for an error
            that has no position.
        span: The start and end of the fault, so that `source[slice(*span)]` is its text.
        line: The line where the fault starts, counted from 1.
        column: Its column, in characters counted from 1.
        calls: The name, line and column of each call under way, innermost first.
        edits: The ways to mend `source`, one for each thing that it may mean. Each is a start, an
            end, and the text to put in place of `source[start:end]`.
    """

    code = "input"

    def __init__(
        self,
        message: str,
        help: str | None = None,
        source: str | None = None,
        span: tuple[int, int] | None = None,
        calls: Iterable[tuple[str, int]] = (),
        edits: Iterable[tuple[int, int, str]] = (),
    ) -> None:
        super().__init__(message)
        self.message = message
        self.help = help
        self.source = source
        self.span = span
        self.edits = tuple(edits)
        self.line: int | None = None
        self.column: int | None = None
        self.calls: tuple[tuple[str, int, int], ...] = ()
        if source is not None and span is not None:
            self.line, self.column = _position(source, span[0])
            self.calls = tuple((name, *_position(source, start)) for name, start in calls)

    def __str__(self) -> str:
        first = self.message
        if self.source is not None:
            line = f"line {self.line}, " if "\n" in self.source.rstrip() else ""
            first += f" ({line}column {self.column})"
        if self.help is not None:
            first += f"; {self.help}"
        if self.code in _ARGUMENTS:
            first += f" (see {_ARGUMENTS[self.code]})"
        calls = ("in {}, called at line {}, column {}".format(*call) for call in self.calls)
        return "\n".join([first, *dict.fromkeys(calls)])


def _position(source: str, index: int) -> tuple[int, int]:
    return source.count("\n", 0, index) + 1, index - source.rfind("\n", 0, index)


class InputError(Error, ValueError):
    """The input is wrong, and no limit would make it right.

    One that is about an argument's type is a `TypeError` too.
    """


class InputTypeError(InputError, TypeError):
    """An argument is of the wrong type."""


class LimitError(Error):
    """The input is past a limit on time, memory or size."""

    code = "limit"


class AccuracyWarning(RuntimeWarning):
    """A float may be off by more than 1e-12 of its value: it underflowed, or is only bounded."""


class ProgramWarning(UserWarning):
    """An AnyDice program ran with a caveat, such as a depth setting that cut a result short."""


def wrong_type(name: str, wanted: str, value: object, help: str | None = None) -> InputError:
    return InputTypeError(f"{name} must be {wanted}, not {type(value).__name__}", help)


def warn(message: str, category: type[Warning]) -> None:
    """Warns at the user's own line, however deep in this package or in `Mapping` we are."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and _is_ours(frame.f_globals.get("__name__") or ""):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def _is_ours(module: str) -> bool:
    return module.startswith("pipsum._") or module in ("collections.abc", "_collections_abc")
