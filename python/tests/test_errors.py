"""Wrong input and limits raise the two exception types, with the cause and its place."""

import itertools
import math
import pickle
from fractions import Fraction

import pipsum
import pytest
from pipsum import InputError, LimitError, Limits, Roll

D6 = Roll("d6")

WRONG = {
    "ends too soon": lambda: Roll("2d6 +"),
    "pipsum.run": lambda: Roll("output 3d6"),
    "surrogate": lambda: Roll("d6 \ud800"),
    "not valid Unicode": lambda: pipsum.run("output \ud800"),
    "no dialect named `d&d`": lambda: Roll("d6", dialect="d&d"),
    "`a` has no value": lambda: Roll("d6 + @a"),
    "did you mean `bonus`": lambda: Roll("d6 + ?{bonus|0}", params={"bonsu": 1}),
    "write `@bonus`": lambda: Roll("d6", params={"bonus": 1}),
    "set twice": lambda: Roll("d6 + @a", params={"a": 1, "A": 2}),
    "in the value of `a`": lambda: Roll("d6 + @a", params={"a": "d4 +"}),
    "not a yes/no question": lambda: D6.prob(),
    "eq cannot go with": lambda: D6.prob(eq=1, at_most=2),
    "`nan` is not a number": lambda: D6.prob(eq=math.nan),
    "`inf` is not a number": lambda: D6.quantile(math.inf),
    "from 0 to 1": lambda: D6.target(65),
    "no totals from 5 to 2": lambda: D6.table(at_least=5, at_most=2),
    "not a prime": lambda: D6.prob_mod(8, eq=1),
    "prime must be less than": lambda: D6.prob_mod(2**89 - 1, eq=1),
    "count must be at least 1": lambda: D6.bins(0),
    "times must be at least 0": lambda: D6.rolls(-1),
    "seed must be less than": lambda: D6.roll(seed=2**64),
    "no dice": lambda: pipsum.mode([]),
    "at least one face": lambda: pipsum.mode([3, -(10**30)]),
    "max_seconds must be above 0": lambda: Limits(max_seconds=math.nan),
    "max_memory must be at least 1": lambda: Limits(max_memory=0),
    "threads must be at least 1": lambda: Limits(threads=0),
    "no view named": lambda: pipsum.chart(D6.table(), view="above"),
    "no tables": lambda: pipsum.chart([]),
}

WRONG_TYPE = {
    "formula must be a str, not bytes": lambda: Roll(b"d6"),
    "program must be a str": lambda: pipsum.run(None),
    "dialect must be a str": lambda: Roll("d6", dialect=20),
    "params must be a mapping": lambda: Roll("d6", params=[1]),
    "name must be a str": lambda: Roll("d6", params={1: 1}),
    "`a.b` must be a number, text": lambda: Roll("@a", params={"a": {"b": None}}),
    "limits must be": lambda: Roll("d6", limits=5),
    "max_seconds must be a number": lambda: Limits(max_seconds="1"),
    "q must be a number": lambda: D6.quantile(None),
    "other must be a Roll": lambda: D6.versus("d6"),
    "times must be an int": lambda: D6.rolls(2.0),
    "must be a Table, not Roll": lambda: pipsum.chart(D6),
    "must be an int, not float": lambda: pipsum.mode([2.5]),
    "faces must be a list of ints, not str": lambda: pipsum.mode("323"),
    "faces must be a list of ints, not int": lambda: pipsum.modes(6),
}

TINY = Limits(max_memory=100_000)
PAST_A_LIMIT = {
    "1 MiB": lambda: Roll("1+" * 2**20 + "1"),
    "256": lambda: Roll("(" * 100_000 + "1" + ")" * 100_000),
    "64-bit": lambda: pipsum.mode([2**70]),
    "does not fit in": lambda: D6.prob(eq=10**5000),
    "too many digits": lambda: D6.quantile(Fraction(1, 1 << 10**7)),
    "10 million": lambda: pipsum.mode(itertools.repeat(6)),
    "memory": lambda: Roll("1000d6", limits=TINY).table(exact=True),
    "Limits.max_memory": lambda: Roll("d6", limits=TINY).rolls(1000),
    "300 rolls": lambda: Roll("100d6", limits=TINY).rolls(300),
    "every tied mode": lambda: Roll("2 * d1000000000", limits=TINY).modes(),
    "exact=False": lambda: Roll("d6! - d6!").prob(eq=0, exact=True),
    "Limits.max_seconds": lambda: pipsum.run(
        "loop A over {1..99999} { loop B over {1..99999} { C: A + B } }",
        limits=Limits(max_seconds=0.01),
    ),
}


@pytest.mark.parametrize("words", [*WRONG, *WRONG_TYPE])
def test_wrong_input(words: str) -> None:
    with pytest.raises(InputError, match=words) as caught:
        (WRONG | WRONG_TYPE)[words]()
    assert isinstance(caught.value, ValueError)
    assert isinstance(caught.value, TypeError) == (words in WRONG_TYPE)


@pytest.mark.parametrize("words", PAST_A_LIMIT)
def test_limits(words: str) -> None:
    with pytest.raises(LimitError, match=words):
        PAST_A_LIMIT[words]()


def test_no_limit_is_too_wide() -> None:
    for seconds in (math.inf, 10**400):
        assert Roll("d6", limits=Limits(seconds, 2**64 - 1, 9999)).mean() == 3.5


def test_positions_count_characters() -> None:
    formula = "2d6 × 3 + wat"
    with pytest.raises(InputError) as caught:
        Roll(formula)
    error = caught.value
    assert (error.line, error.column, formula[slice(*error.span)]) == (1, 11, "wat")
    assert str(error) == f"{error.message} (column 11); {error.help}"


def test_a_program_error_has_its_line_and_calls_even_after_pickling() -> None:
    with pytest.raises(InputError) as caught:
        pipsum.run("\\ é \\ function: f {\n  result: NOPE\n}\noutput [f]")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), str(error)) == (InputError, str(caught.value))
    assert (error.line, error.column, error.source[slice(*error.span)]) == (2, 11, "NOPE")
    assert error.calls == (("[f]", 4, 8),)
    assert "(line 2, column 11)" in str(error)


def test_a_message_cannot_steer_the_terminal() -> None:
    with pytest.raises(InputError) as caught:
        D6.quantile("\x1b[31m")
    assert "\x1b" not in str(caught.value)


def test_an_iterator_keeps_its_own_exception() -> None:
    with pytest.raises(ZeroDivisionError):
        pipsum.mode(6 // n for n in (1, 0))


def test_an_error_has_an_edit_for_each_meaning() -> None:
    game = pipsum.load("set é = 12-22")
    with pytest.raises(InputError) as caught:
        game.roll("d20 >= @é")
    assert caught.value.source == "set é = 12-22"
    assert caught.value.edits == ((8, 13, "12..22"), (8, 13, "(12-22)"))
