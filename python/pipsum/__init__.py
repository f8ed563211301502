"""Exact, fast dice probabilities.

>>> import pipsum
>>> roll = pipsum.Roll("4d6kh3 + @bonus", params={"bonus": 2})
>>> roll.prob(at_least=15, exact=True)
Fraction(79, 162)
>>> roll.mode()
15
"""

from . import _core
from ._accuracy import Bounded
from ._answers import Bin, Stats, Versus
from ._data import Text
from ._errors import AccuracyWarning, Error, InputError, LimitError, ProgramWarning
from ._functions import d, mode, modes, run
from ._functions import map as map
from ._game import Game, load
from ._limits import Limits
from ._outcomes import Move, Record, Rolled, RolledDie
from ._roll import Roll
from ._rows import Rows, Strategy
from ._sample import Estimate, Sample
from ._table import Chart, Table, chart

Outcomes = Table
Played = Rolled

# `map` is left out, so that `import *` does not hide Python's own.
__all__ = [
    "AccuracyWarning",
    "Bin",
    "Bounded",
    "Chart",
    "Error",
    "Estimate",
    "Game",
    "InputError",
    "LimitError",
    "Limits",
    "Move",
    "Outcomes",
    "Played",
    "ProgramWarning",
    "Record",
    "Roll",
    "Rolled",
    "RolledDie",
    "Rows",
    "Sample",
    "Stats",
    "Strategy",
    "Table",
    "Text",
    "Versus",
    "chart",
    "d",
    "load",
    "mode",
    "modes",
    "run",
]
__version__: str = _core.VERSION

# Tracebacks then show the public names.
for _class in (AccuracyWarning, Error, InputError, LimitError, ProgramWarning):
    _class.__module__ = __name__
del _class
