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


ACCEPTED: list[Accepted] = []


def accepted(check: Check) -> list[str]:
    return [entry.what for entry in ACCEPTED if entry.check == check]
