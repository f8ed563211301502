"""Whether two JSON answers give the same figures, within what each of them promises."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Decimal, localcontext
from typing import Any

Json = dict[str, Any]

FLOAT_ERROR = Decimal("1e-12")
# The decimal beside an exact figure is a double, good to its last place or two.
ROUNDING = Decimal("4e-16")
# An endless table may stop anywhere once this little is left.
MOST_BEYOND = Decimal("1e-12")

CHANCES = {"p", "win", "tie", "lose", "beyond"}
# These are null when they are out of reach, and may come within it.
OPTIONAL = {"median", "mode"}
CHECKED_APART = {"exact", "error_bound", "rows", "denominator", "count"}


@dataclass(frozen=True)
class Tolerance:
    """How far apart two figures may be, if each is as near to the truth as it says."""

    relative: Decimal
    absolute: Decimal

    def allows(self, name: str, old: Any, new: Any) -> bool:
        if old is None or new is None:
            return old == new or (old is None and name in OPTIONAL)
        if name == "sd":
            # The promise is about the variance, and squaring doubles the rounding.
            return self.near(old**2, new**2, 2 * max(old**2, Decimal(1)))
        if name in ("mean", "variance"):
            # Totals of both signs can cancel, so the promise is relative to at least 1.
            return self.near(old, new, max(abs(old), Decimal(1)))
        return self.near(old, new, old) if name in CHANCES else bool(old == new)

    def near(self, old: Decimal, new: Decimal, scale: Decimal) -> bool:
        return abs(old - new) <= self.relative * scale + self.absolute


def differences(old_text: str, new_text: str) -> list[str]:
    """Fields may be added, and a rounded figure may become exact."""
    with localcontext(Emin=MIN_EMIN, Emax=MAX_EMAX, prec=40):
        old, new = (
            json.loads(text, parse_float=Decimal, parse_int=Decimal)["outputs"]
            for text in (old_text, new_text)
        )
        if len(old) != len(new):
            return [f"{len(old)} outputs, now {len(new)}"]
        return [found for pair in zip(old, new, strict=True) for found in in_output(*pair)]


def bound(output: Json) -> Decimal:
    return Decimal(output.get("error_bound", 0))


def in_output(old: Json, new: Json) -> Iterator[str]:
    if old["exact"] and not new["exact"]:
        yield "was exact, now is not"
    if bound(new) > max(10 * bound(old), FLOAT_ERROR):
        yield f"error_bound was {bound(old)}, now {bound(new)}"
    relative = sum(ROUNDING if side["exact"] else FLOAT_ERROR for side in (old, new))
    tolerance = Tolerance(Decimal(relative), bound(old) + bound(new))
    if "rows" in old and "rows" in new:
        yield from in_rows(old, new, tolerance)
        if len(old["rows"]) != len(new["rows"]) and new["beyond"] <= MOST_BEYOND:
            old = {name: value for name, value in old.items() if not name.startswith("beyond")}
    yield from in_fields(old, new, tolerance)


def in_fields(old: Json, new: Json, tolerance: Tolerance) -> Iterator[str]:
    for name, value in old.items():
        if name not in new:
            if name != "error_bound":
                yield f"{name} is gone"
        elif name not in CHECKED_APART and not tolerance.allows(name, value, new[name]):
            yield f"{name} was {value!s:.200}, now {new[name]!s:.200}"


def in_rows(old: Json, new: Json, tolerance: Tolerance) -> Iterator[str]:
    before, after = (
        {str(row.get("total_fraction", row["total"])): row for row in side["rows"]}
        for side in (old, new)
    )
    for rows, others, other, verb in (before, after, new, "gone"), (after, before, old, "new"):
        # Only an endless or a bounded table may leave a row out, and only one that it has room for.
        room = other["beyond"] * (1 + tolerance.relative) + tolerance.absolute
        yield from (f"row {t} is {verb}" for t in rows if t not in others and rows[t]["p"] > room)
    shared = [total for total in before if total in after]
    if shared != [total for total in after if total in before] or len(after) < len(new["rows"]):
        yield "the rows are in another order"
    for total in shared:
        was, now = before[total], after[total]
        yield from (f"row {total}: {found}" for found in in_fields(was, now, tolerance))
        if "count" in was and "count" in now:
            shares = (was["count"], old["denominator"]), (now["count"], new["denominator"])
            (a, b), (c, d) = shares
            if (a, b) != (c, d) and int(a) * int(d) != int(c) * int(b):
                yield f"row {total} was {a:.60}/{b:.60}, now {c:.60}/{d:.60}"
