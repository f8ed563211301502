"""The text of a roll with its settings, read as a number or as a yes/no question."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from . import _core
from ._arguments import as_total
from ._errors import InputError, wrong_type
from ._limits import as_limits


class Formula:
    """`2d6>=5` counts dice, unless only a yes or a no makes sense: so there are two readings.

    Attributes:
        understood: The reading as a number, or the other if the text can only be a question.
    """

    __slots__ = ("_question", "_roll", "_settings", "arguments", "label", "text", "understood")

    def __init__(self, text: str, params: Any, dialect: str | None, limits: object) -> None:
        if not isinstance(text, str):
            raise wrong_type("formula", "a str", text)
        if dialect is not None and not isinstance(dialect, str):
            raise wrong_type("dialect", "a str", dialect)
        values = []
        if params is not None:
            if not isinstance(params, (dict, Mapping)):
                raise wrong_type("params", "a mapping from names to numbers or text", params)
            params = dict(params)
            values = [_parameter(name, value) for name, value in params.items()]
        self.text = text
        self.arguments = (text, params, dialect, limits)
        self._settings = (values, dialect, as_limits(limits))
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
            _check_names(values, self.understood.parameter_names())
            self.label += f" [{', '.join([f'{name}={value}' for name, value in values])}]"

    @property
    def roll(self) -> _core.Roll:
        """The reading as a number. Where there is none, reading it again raises the reason."""
        return self._roll or _core.Roll(self.text, False, *self._settings)

    @property
    def question(self) -> _core.Roll:
        if self._question is None:
            question = _core.Roll(self.text, True, *self._settings)
            if not question.is_yes_or_no():
                raise InputError(
                    "this roll is not a yes/no question",
                    "add a comparison such as `>= 15`, or give eq, at_least or at_most",
                )
            self._question = question
        return self._question


def _parameter(name: object, value: object) -> tuple[str, int | str]:
    if not isinstance(name, str):
        raise wrong_type("a parameter's name", "a str", name)
    return name, as_total(f"the parameter `{name}`", value)


def _check_names(values: list[tuple[str, int | str]], used: list[str]) -> None:
    """A value that the formula does not use is most likely a slip, and must not pass unseen."""
    is_set = dict.fromkeys(map(str.lower, used), False)
    for name, _ in values:
        key = name.strip().removeprefix("@").lower()
        if key not in is_set:
            from difflib import get_close_matches

            nearest = get_close_matches(name, used[:100], n=1, cutoff=0)
            help = f"write `@{key}` where the value belongs"
            raise InputError(
                f"no roll uses the parameter `{name}`",
                f"did you mean `{nearest[0]}`?" if nearest else help,
            )
        if is_set[key]:
            raise InputError(f"the parameter `{name}` is set twice", "letter case does not matter")
        is_set[key] = True
