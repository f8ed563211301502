"""What differs from the last release on purpose. Empty the list at each release."""

from typing import Literal, NamedTuple

Check = Literal["formulas", "rust", "example", "python", "node"]


class Accepted(NamedTuple):
    """One corrected result or wording. By `check`, `what` is:

    formulas            a regular expression, searched for in the report of one difference
    rust, python, node  the name of one of the release's tests
    example             a `$ pipsum ...` line in the release's docs, without the `$ `
    """

    check: Check
    what: str
    reason: str


ACCEPTED: list[Accepted] = [
    Accepted(
        "rust",
        "errors_in_the_text",
        "`[fire]2d6`, `?{dice|1d6}` and `4d6rol1` are now read, and hints invent no roll",
    ),
    Accepted("rust", "errors_in_the_meaning", "the hint for `d6r7` proposed another roll"),
    Accepted(
        "rust",
        "readings_and_notes_where_dialects_disagree",
        "Foundry's `%` keeps the sign of its left side, so the note on `(0-3)%4` names it",
    ),
    Accepted(
        "formulas",
        r"(?s)wording was\nerror: ([^\n]*)\n.*\nnow\nerror: \1\n",
        "the same fault, with a hint that proposes only what can be read and was surely meant",
    ),
    Accepted(
        "formulas",
        r"--dialect=foundry .*[^d]%|Foundry would read.*keeping the sign",
        "Foundry's `%` keeps the sign of its left side",
    ),
    Accepted(
        "formulas",
        r"(?si)^pipsum prob [^\n]*([fkoprs]|ra|x\d)[<>=!]=?[^\n]*\n.*not a yes/no question",
        "a question no longer takes a modifier's own test for its comparison",
    ),
    Accepted(
        "formulas",
        r"notes was \[(.*)\], now \[\1.*(read as a comment|table may roll|is just the total)",
        "notes name text that may have changed the roll, a program's quirks, and pool functions",
    ),
    Accepted(
        "formulas",
        r"notes was \[(.*)\], now \['[^']*is just the total[^']*', \1\]",
        "the note on pool functions may come before the others",
    ),
    Accepted(
        "formulas",
        r"wording was\nerror: (`draw` needs a deck in braces|a fixed whole number must stand)",
        "any pool may be a deck and any value a face, so the fault is found further on",
    ),
    Accepted("rust", "work_that_cannot_fit_is_refused_before_it_starts", "`30d30uo` now fits"),
    Accepted(
        "formulas",
        r"(?s)^pipsum stats .*\n *(min|max) was [^\n]*, now None|max was None, now -?\d",
        "an extreme is proved or said to be unknown, where the release went by the rows so far",
    ),
    Accepted("python", "(test_wrong_input and d4)", "a parameter may be a roll"),
    Accepted("node", "exports what version 0.1 did", "it allows no new export"),
    Accepted("python", "test_all_that_is_public_is_documented", "the old manual lacks new names"),
]


def accepted(check: Check) -> list[str]:
    return [entry.what for entry in ACCEPTED if entry.check == check]
