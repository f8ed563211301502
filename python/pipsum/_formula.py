"""The text of a roll with its settings, read as a number or as a yes/no question."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Union

from . import _core
from ._arguments import as_total
from ._errors import InputError, wrong_type
from ._limits import NativeLimits, as_limits

Parameters = Sequence[tuple[str, Union[int, str]]]


class Formula:
    """`2d6>=5` counts dice, unless only a yes or a no makes sense: so there are two readings.

    Attributes:
        understood: The reading as a number, or the other if the text can only be a question.
        arguments: What makes it again; None if it needs a game.
    """

    __slots__ = (
        "_question",
        "_roll",
        "_settings",
        "arguments",
        "label",
        "limits",
        "text",
        "understood",
    )

    def __init__(
        self,
        text: str,
        params: Any,
        dialect: str | None,
        limits: object,
        game: _core.Game | None = None,
        place: int | None = None,
    ) -> None:
        if not isinstance(text, str):
            raise wrong_type("formula", "a str", text)
        dialect, values = as_dialect(dialect), as_parameters(params)
        self.text = text
        params = None if params is None else dict(params)
        self.arguments = None if game else (text, params, dialect, limits)
        self.limits = as_limits(limits)
        self._settings = (values, dialect, self.limits, game, place)
        self._question: _core.Roll | None = None
        self._roll: _core.Roll | None = None
        try:
            self.understood = self._roll = _core.Roll(text, False, *self._settings)
        except InputError as as_number:
            try:
                self.understood = self.question
            except InputError:
                raise as_number from None
        self.label = text.strip()
        if values:
            self.label += f" [{', '.join([f'{name}={value}' for name, value in values])}]"

    @property
    def roll(self) -> _core.Roll:
        """The reading as a number. Where there is none, reading it again raises the reason."""
        return self._roll or _core.Roll(self.text, False, *self._settings)

    @property
    def question(self) -> _core.Roll:
        if self._question is None:
            self._question = _yes_or_no(_core.Roll(self.text, True, *self._settings))
        return self._question


class Made:
    """Stands in for the `Formula` of a roll that has no text of its own, and so one reading."""

    __slots__ = ("limits", "roll", "understood")
    arguments = None

    def __init__(self, roll: _core.Roll, limits: NativeLimits) -> None:
        self.roll = self.understood = roll
        self.limits = limits

    @property
    def text(self) -> str:
        return self.roll.reading()

    @property
    def label(self) -> str:
        return self.text

    @property
    def question(self) -> _core.Roll:
        return _yes_or_no(self.roll)


def _yes_or_no(roll: _core.Roll) -> _core.Roll:
    if not roll.is_yes_or_no():
        raise InputError(
            "this roll is not a yes/no question",
            "add a comparison such as `>= 15`, or give eq, at_least or at_most",
        )
    return roll


def as_dialect(dialect: object) -> str | None:
    if dialect is not None and not isinstance(dialect, str):
        raise wrong_type("dialect", "a str", dialect)
    return dialect


def as_parameters(params: object) -> Parameters:
    if params is None:
        return ()
    if not isinstance(params, (dict, Mapping)):
        raise wrong_type("params", "a mapping from names to numbers or text", params)
    return [_parameter(name, value) for name, value in params.items()]


def _parameter(name: object, value: object) -> tuple[str, int | str]:
    if not isinstance(name, str):
        raise wrong_type("a parameter's name", "a str", name)
    return name, as_total(f"the parameter `{name}`", value)
