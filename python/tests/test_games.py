"""Game files, named outcomes and strategies."""

import pickle
from fractions import Fraction

import pandas
import pipsum
import pytest
from pipsum import InputError, Record, Roll

FILE = """\
set AC = 10..12
def attack(bonus) = if d20 + bonus >= @AC then "hit" else "<miss>"
def share(n) = 6 / n
"Sword": attack(5)
"Reroll": let r = d6; best(r, d6)
d4
d4
"""


def test_lookup_and_parameters():
    game = pipsum.load(FILE, params={"ac": 16})
    assert list(game) == ["Sword", "Reroll", "d4", "d4 (2)"]
    assert game["Sword"].outcomes() == {"hit": 0.5, "<miss>": 0.5}
    assert game["Reroll"].table().label == "Reroll"
    assert game.roll("attack(0)", params={"AC": 20}).prob(eq="hit", exact=True) == Fraction(1, 20)
    assert game["Sword"].eq(game.roll("attack(0)")).prob() == 0.5
    with pytest.raises(InputError, match="no roll uses"):
        pipsum.load(FILE, params={"armour": 1})
    with pytest.raises(InputError) as caught:
        pipsum.load(FILE)["Sword"]
    assert caught.value.code == "missing-parameter"


@pytest.mark.parametrize("text", [FILE.replace("\n", "\r\n"), "\ufeff" + FILE, FILE + "\n\n"])
def test_a_file_as_it_is_saved(text):
    assert pipsum.load(text, params={"AC": 16})["Sword"].prob(eq="hit") == 0.5


def test_a_fault_is_placed_in_its_own_text():
    game = pipsum.load(FILE)
    with pytest.raises(InputError) as in_file:
        game.roll("share(d2 - 1)").mean()
    assert (in_file.value.source, in_file.value.line) == (FILE, 3)
    with pytest.raises(InputError) as in_formula:
        game.roll("1 + shar(2)")
    assert (in_formula.value.source, in_formula.value.column) == ("1 + shar(2)", 5)
    with pytest.raises(InputError) as in_def:
        pipsum.load("d6\ndef broken = 2d6 +")
    assert in_def.value.line == 2


def test_pandas_and_jupyter():
    game = pipsum.load(FILE, params={"AC": 16})
    [strategy] = game["Reroll"].choices()
    frame = pandas.DataFrame(strategy).set_index("r")
    assert frame["option taken"].to_dict() == {1: "d6", 2: "d6", 3: "d6", 4: "r", 5: "r", 6: "r"}
    assert "<caption>best(r, d6)</caption>" in strategy._repr_html_()
    outcomes = game["Sword"].outcomes()
    assert pandas.Series(outcomes)["hit"] == 0.5
    assert "&lt;miss&gt;" in outcomes._repr_svg_()
    records = pandas.DataFrame(Roll("d{0, (a: 1), (b: 2):2}").table().rows)
    assert records.to_dict("list") == {
        "a": [0, 0, 1],
        "b": [0, 2, 0],
        "P(outcome)": [0.25, 0.5, 0.25],
    }


def test_play_gives_each_die():
    played = Roll("4d6kh3 + 2").play(seed=1)
    assert played.outcome == 13
    assert [(die.value, die.kept) for die in played.dice] == [(5, 1), (1, 0), (2, 1), (4, 1)]
    assert Roll("2d{(a: 1)}").play().outcome == Record(a=2)


def test_text_and_records_answer_as_numbers_do():
    roll = Roll('d{"hit":2, "miss":2, 1/2, (a: 1)}')
    table = roll.table(exact=True)
    assert list(table) == [Fraction(1, 2), "hit", "miss", Record(a=1)]
    assert (table.counts, table.denominator, list(table.chances)[1]) == ([1, 2, 2, 1], 6, 1 / 3)
    assert table["hit"] == table.prob(eq="hit", exact=True) == 2 * table[Record(a=1, b=0)]
    assert 0.5 in table and "1/2" not in table and "Hit" not in table and 0 not in table
    assert (roll.mode(), roll.modes()) == ("hit", [("hit", "hit"), ("miss", "miss")])
    assert {rolled.outcome for rolled in roll.rolls(100, seed=1)} == set(table)
    assert Roll.from_weights(table).table(exact=True) == table
    assert "miss" in str(table) and ">miss<" in pipsum.chart([table, Roll("d6").table()])
    for needs_numbers in (
        lambda: table.totals,
        lambda: roll.table(at_least=1),
        roll.mean,
        lambda: Roll('"hit"').roll().total,
    ):
        with pytest.raises(InputError):
            needs_numbers()


def test_a_text_that_the_roll_never_mentions_has_no_chance_to_give():
    roll = pipsum.Roll('if d6 > 6 then "crit" else if d6 > 4 then "hit" else "miss"')
    assert roll.prob(eq="crit") == 0
    with pytest.raises(pipsum.InputError, match='no outcome is "hitt"'):
        roll.prob(eq="hitt")


def test_games_of_the_same_text_and_settings_are_equal():
    game = pipsum.load(FILE, params={"AC": 16})
    assert game == game == pipsum.load(FILE, params={"AC": 16}) == pickle.loads(pickle.dumps(game))
    assert game != pipsum.load(FILE, params={"AC": 15})
    assert game["Sword"] == game["Sword"] in game.values()


def test_a_dict_names_the_tables_of_a_chart():
    chart = pipsum.chart({"Axe & <b>": Roll("d12").table(), 2: Roll("2d6").table()})
    assert "Axe &amp; &lt;b&gt;" in chart and "d12" not in chart


def test_a_play_has_its_moves_and_text_stays_text():
    game = Roll('def go(n) = if n == 0 then "20" else let r = d1; go(n - r); go(1)')
    played = game.roll(seed=1)
    assert played.outcome == "20"
    assert played.moves == (("go(1)", "r = [1]", ""), ("go(0)", "", ""))
    assert "<td>r = [1]</td>" in played._repr_html_()
    assert Roll("d6").roll()._repr_html_() is None
