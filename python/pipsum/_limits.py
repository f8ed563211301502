"""What one call may use."""

from __future__ import annotations

import numbers
import sys
from dataclasses import dataclass
from functools import cached_property

from ._arguments import as_whole
from ._errors import InputError, wrong_type

NativeLimits = tuple[float, int, int]


@dataclass(frozen=True)
class Limits:
    """What each call may use. Past a limit it raises `LimitError`, at once if that can be foreseen.

    Attributes:
        max_seconds: The time for one call; `math.inf` for no limit.
        max_memory: The bytes that one call's tables and working space may hold.
        threads: The most threads to use; None for one on each core.
    """

    max_seconds: float = 60
    max_memory: int = 2 << 30
    threads: int | None = None

    def __post_init__(self) -> None:
        _ = self._native

    @cached_property
    def _native(self) -> NativeLimits:
        seconds = self.max_seconds
        if not isinstance(seconds, numbers.Real):
            raise wrong_type("max_seconds", "a number", seconds)
        if not seconds > 0:
            raise InputError("max_seconds must be above 0")
        return (
            float(min(seconds, sys.float_info.max)),
            as_whole("max_memory", self.max_memory, 1),
            0 if self.threads is None else as_whole("threads", self.threads, 1, bits=16),
        )


DEFAULT_LIMITS = Limits()._native


def as_limits(limits: object) -> NativeLimits:
    if limits is None:
        return DEFAULT_LIMITS
    if isinstance(limits, Limits):
        return limits._native
    raise wrong_type("limits", "a pipsum.Limits", limits)
