"""Values as parameters."""

import dataclasses
import pickle
from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy
import pandas
import pipsum
import pytest
from pipsum import InputError, LimitError, Record, Roll, Text

FIRE = """\
def fire(dice w) = repeat(w.shots, if d6 >= w.skill then w.damage else 0)
def range_of(w) = w.range
"""


def rows(formula, **params):
    return dict(Roll(formula, params=params).table(exact=True))


def test_a_counter_is_a_pool():
    deck = Counter({Record(rank=1, suit="♠"): 2, Record(rank=2, suit="♥"): 3, Record(rank=3): 1})
    hands = list(combinations(deck.elements(), 2))
    counted = Counter(first.rank + second.rank for first, second in hands)
    expected = {total: Fraction(ways, len(hands)) for total, ways in counted.items()}
    assert rows("draw(2, @deck).rank", deck=deck) == expected
    assert rows("count(@p)", p=Counter(a=0, b=10**12)) == {10**12: 1}
    assert rows("count(@p)", p=Counter()) == {0: 1}
    assert rows("d{x for x in @p}", p=Counter([1, 5, 5])) == rows("d{1, 5, 5}")
    with pytest.raises(InputError, match="number of sides"):
        rows("d(@p)", p=Counter([1, 5, 5]))
    assert list(rows("draw(1, @p)", p={"b", "c", "a"})) == ["a", "b", "c"]


@pytest.mark.parametrize("text", ["1d8", '"); 1 + ("', "@other", "a,b..c", "", "x\ny", "12", "’"])
def test_a_string_within_data_stays_a_string(text):
    assert rows("@w.name", w={"name": text}) == {text: 1}
    assert rows("draw(1, @p)", p=Counter([text])) == {text: 1}
    assert rows("@name", name=Text(text)) == {text: 1}


def test_a_string_by_itself_is_a_formula():
    assert rows("@damage", damage="2d2") == rows("2d2")
    with pytest.raises(InputError, match=r"pipsum\.Text\('fire'\)"):
        rows('@kind == "fire"', kind="fire")
    assert rows('@w.name == "Hunter’s bow"', w={"name": "Hunter’s bow"}) == {1: 1}


@dataclasses.dataclass
class Weapon:
    shots: int
    skill: int
    damage: float


def test_each_kind_of_record():
    frame = pandas.DataFrame({"name": ["Bolter"], "shots": [2], "skill": [3], "damage": [1.5]})
    fields = {"shots": numpy.int8(2), "skill": numpy.uint64(3), "damage": numpy.float32(1.5)}
    [named] = frame.itertuples()
    game = pipsum.load(FIRE)
    numbers = frame.set_index("name").loc["Bolter"]
    for weapon in (fields, Record(**fields), Weapon(2, 3, 1.5), frame.iloc[0], numbers, named):
        assert game.roll("fire(@w)", params={"w": weapon}).mean(exact=True) == 2
    assert Roll("@shots * @skill * @damage", params=numbers).mean() == 9
    with pytest.raises(InputError, match="no record has the field `range`"):
        game.roll("range_of(@w)", params={"w": fields})


def test_fields_by_name():
    hero = {"Stats": {"str": 3}, "lucky": numpy.True_, "bag": Counter([1, 2]), "a b": 4}
    assert rows("@hero.stats.STR + @hero.lucky + count(@hero.bag) + @{hero.a b}", hero=hero) == {
        10: 1
    }
    game = pipsum.load(
        "set w.shots = 1\nset w.ap = 10\n@w.shots + @w.ap", params={"w": {"shots": 2}}
    )
    with pytest.raises(InputError, match="`w` has no field `ap`"):
        rows("@w.ap", w={"shots": 2})
    assert [roll.mean() for roll in game.values()] == [12]


SMALL = "let a = d3; a * a"
LARGE = " + ".join(["(let b = d2; b - b)"] * 20) + " + (let a = d3; a * a)"


@pytest.mark.parametrize("given", [SMALL, LARGE, "def sq(a) = a * a; sq(d3)"])
def test_a_roll_keeps_its_own_names_and_defs(given):
    outer = "def sq(n) = if n == 0 then 0 else {0} + sq(n - 1); let a = d2; a * {0} + sq(a)"
    assert rows(outer.format("@r"), r=Roll(given)) == rows(outer.format(f"({SMALL})"))


def test_any_roll_is_a_value():
    assert rows("count(@p >= 2)", p=Roll("3d2")) == rows("count(3d2 >= 2)")
    coin = Roll.from_weights({Record(face="heads", pays=1): 1, Record(face="tails"): 2})
    wait = 'def flips = let c = @coin; if c.face == "heads" then 1 else 1 + flips; flips'
    assert Roll(wait, params={"coin": coin}).mean(exact=True) == 3
    assert rows("let r = @t; best(r, @t)", t=pipsum.run("output d4")[0]) == rows(
        "let r = d4; best(r, d4)"
    )
    totals_agree = Roll("{1, 2}").eq(Roll("{3, 0}"))
    assert rows("@same", same=totals_agree) == {1: 1}
    melta = {"shots": 2, "skill": 1, "damage": Roll("d2")}
    assert pipsum.load(FIRE).roll("fire(@w)", params={"w": melta}).table(exact=True) == rows("2d2")


def test_a_roll_does_not_change_with_what_it_was_given():
    weapon = {"shots": 2, "damage": Roll("d4") + 1}
    roll = Roll("repeat(@w.shots, @w.damage)", params={"w": weapon})
    weapon["shots"] = 5
    assert roll.mean() == pickle.loads(pickle.dumps(roll)).mean() == 7
    assert "w=(shots: 2, damage: " in roll.table().label


def test_what_is_no_value():
    endless = []
    endless.append(endless)
    frame = pandas.DataFrame({"shots": [1], "ap": [None]}, dtype=float)
    for value, error, words in [
        (frame.iloc[0], InputError, r"`w\.ap` is nan"),
        (frame, InputError, "give one row"),
        ({1: 2}, InputError, "give a Counter"),
        ({"a": 1, "A": 2}, InputError, "twice"),
        (Counter(a=-1), InputError, "at least 0"),
        (b"d6", InputError, "not bytes"),
        (["\ud800"], InputError, "surrogate"),
        ([2**64], LimitError, "does not fit"),
        (endless, LimitError, "32 deep"),
        ([[""] * 1000] * 10**6, LimitError, "parts"),
    ]:
        with pytest.raises(error, match=words):
            Roll("@w", params={"w": value})


@pytest.mark.parametrize(
    "track", [[3, 1, 2], (3, 1, 2), numpy.array([3, 1, 2]), pandas.Series([3, 1, 2])]
)
def test_a_list_keeps_its_order(track):
    assert rows("@track", track=track) == {(3, 1, 2): 1}
    assert rows("@track[d2]", track=track) == {1: 0.5, 3: 0.5}
    assert rows("@w.track[@w.at]", w={"track": track, "at": 3}) == {2: 1}


def test_lists_hold_any_data_and_are_outcomes():
    army = [{"name": "a", "hp": 2}, {"name": "b", "hp": Roll("d2")}]
    assert rows("@army[2].hp + total([it.hp for it in @army])", army=army) == rows("2d2 + 2")
    assert rows("@grid[2][1]", grid=numpy.array([[1, 2], [3, 4]])) == {3: 1}
    pairs = pipsum.map(lambda *both: both, Roll("d2"), Roll('d{"a", "b"}'))
    assert pairs.table()[2, "a"] == pairs.prob(eq=(1, "b")) == 0.25
    assert pairs.table() == Roll('[d2, d{"a", "b"}]').table()


def test_a_float_too_long_for_a_decimal_is_the_fraction_behind_it():
    for whole in (266, 3000):
        assert Roll("chance(@p)", params={"p": 1 / whole}).prob(exact=True) * whole == 1
    assert Roll("@row.p", params={"row": {"p": 1e-7}}).mean(exact=True) * 10**7 == 1
    with pytest.raises(pipsum.LimitError, match=r"`row\.p`"):
        Roll("@row.p", params={"row": {"p": 1e-30}}).mean()
