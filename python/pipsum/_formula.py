"""The text of a roll with its settings, read as a number or as a yes/no question."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _core
from ._data import Parameters
from ._errors import InputError, wrong_type
from ._limits import as_limits

if TYPE_CHECKING:
    from ._game import Game


class Formula:
    """`2d6>=5` counts dice, unless only a yes or a no makes sense: so there are two readings.

    Attributes:
        understood: The reading as a number, or the other if the text can only be a question.
        arguments: What it was made from.
    """

    __slots__ = ("_question", "_roll", "_settings", "arguments", "limits", "text", "understood")

    def __init__(
        self,
        text: str,
        params: Parameters,
        dialect: str | None,
        limits: object,
        game: Game | None = None,
        entry: tuple[int, str] | None = None,
    ) -> None:
        """`entry` is the place and the label of one of the game's own rolls."""
        if not isinstance(text, str):
            raise wrong_type("formula", "a str", text)
        self.text = text
        self.arguments = (text, params, as_dialect(dialect), limits, game, entry)
        self.limits = as_limits(limits)
        file = None if game is None else game._file
        self._settings = (params, dialect, self.limits, file, entry[0] if entry else None)
        self._question: _core.Roll | None = None
        self._roll: _core.Roll | None = None
        try:
            self.understood = self._roll = _core.Roll(text, False, *self._settings)
        except InputError as as_number:
            try:
                self.understood = self.question
            except InputError:
                raise _offering_text(as_number, params) from None

    @property
    def label(self) -> str:
        text, params, *_, entry = self.arguments
        if entry:
            return entry[1]
        shown = ((name, _core.spelled(it) if type(it) is tuple else it) for name, it in params)
        values = ", ".join(f"{name}={value}" for name, value in shown)
        return f"{text.strip()} [{values}]" if values else text.strip()

    @property
    def roll(self) -> _core.Roll:
        """The reading as a number. Where there is none, reading it again raises the reason."""
        return self._roll or _core.Roll(self.text, False, *self._settings)

    @property
    def question(self) -> _core.Roll:
        if self._question is None:
            self._question = yes_or_no(_core.Roll(self.text, True, *self._settings))
        return self._question

    def __reduce__(self) -> tuple[Any, ...]:
        return Formula, self.arguments


def _offering_text(error: InputError, params: Parameters) -> InputError:
    """Words that are no formula were most likely meant as text."""
    blamed = (error.source or "")[slice(*error.span or (0, 0))].strip("@{}").lower()
    for name, value in params:
        is_words = isinstance(value, str) and value.replace(" ", "").isalpha()
        if is_words and name.lstrip("@").lower() == blamed:
            error.help = f"a str by itself is a formula: for text, give pipsum.Text({value!r})"
    return error


def yes_or_no(roll: _core.Roll) -> _core.Roll:
    if not roll.is_yes_or_no():
        raise InputError(
            "this roll is not a yes/no question",
            "add a comparison such as `>= 15`, or give eq, at_least or at_most",
        )
    return roll


def check_text(roll: _core.Roll, sought: object) -> None:
    """A text that the roll never mentions is most likely a slip."""
    if isinstance(sought, str) and roll.texts() and sought not in roll.texts():
        known = ", ".join(f'"{text}"' for text in roll.texts())
        raise InputError(f'no outcome is "{sought}"', f"the roll's texts are {known}")


def as_dialect(dialect: object) -> str | None:
    if dialect is not None and not isinstance(dialect, str):
        raise wrong_type("dialect", "a str", dialect)
    return dialect
