"""Options, figures, searches and samples."""

import pickle
from fractions import Fraction
from itertools import product

import pandas
import pipsum
import pytest
from pipsum import InputError, LimitError, Record, Roll

SEARCH = """\
set n = 1..4
set size = 4, 6, 8
set unused = 1..3
where @n < 4
find least abs(mean((@n)d(@size)) - @aim)
"Broken": @unused / (d2 - 1) + @other
"""


def test_choose():
    game = pipsum.load('def pick(hand) = best("<keep>": x + d(@die) for x in hand)')
    options = game.roll("pick(@hand)", params={"hand": [1, 5], "die": 2}).choose(exact=True)
    frame = pandas.DataFrame(options)
    assert frame[["picked x", "mean", "loss"]].to_dict("list") == {
        "picked x": [5, 1],
        "mean": [Fraction(13, 2), Fraction(5, 2)],
        "loss": [0, 4],
    }
    assert "&lt;keep&gt;" in options._repr_html_()
    assert pickle.loads(pickle.dumps(options)) == options
    [strategy] = Roll('let r = d2; best("stay": r, "again": d2)').choices()
    assert [row["option taken"] for row in strategy] == ["again", "stay"]
    for wrong in ("d6", "let r = d6; best(r, d6)"):
        with pytest.raises(InputError):
            Roll(wrong).choose()


def test_figures():
    gain = Roll("mean(@a) - mean(@b)", params={"a": Roll("2d20kh1"), "b": pipsum.d(20)})
    assert gain.figure(exact=True) == Fraction(133, 40)
    assert (Roll("mean(d4)") + Roll("d2")).mean() == 4
    with pytest.raises(InputError, match="no figure"):
        Roll("d6 + mean(d6)").figure()
    with pytest.warns(pipsum.AccuracyWarning):
        assert Roll("prob(500d6 == 500)").figure() == 0


def test_find_agrees_with_trying_each():
    game = pipsum.load(SEARCH, params={"aim": 9, "other": [1]})
    tried = [
        {"n": n, "size": size, "value": abs(Fraction(n * (size + 1), 2) - 9)}
        for n, size in product((1, 2, 3), (4, 6, 8))
    ]
    assert game.find(exact=True) == sorted(tried, key=lambda row: row["value"])
    assert game.find(top=1, params={"AIM": 2.5}) == [{"n": 1, "size": 4, "value": 0}]
    assert game.find("most mean((@n)d(@size))", over={"size": (2, 100)}, top=1) == [
        {"n": 3, "size": 100, "value": 151.5}
    ]
    assert game.find("most mean(@value)", over={"value": "d4, 2d4"})[0] == {
        "@value": "2d4",
        "value": 5,
    }
    with pytest.warns(pipsum.AccuracyWarning):
        [root] = game.find("prob(chance(@p) or chance(@p)) == 0.5", over={"p": "0.01..0.5"})
    assert root["value"] == pytest.approx(1 - 0.5**0.5, abs=root["value"].error_bound)
    assert root["value"].error_bound < 1e-8


def test_what_cannot_be_found():
    game = pipsum.load("d6")
    with pytest.raises(InputError) as caught:
        game.find("least maen(d(@n))", over={"n": [2, 3]})
    assert caught.value.source[slice(*caught.value.span)] == "maen"
    with pytest.raises(InputError, match="nothing to find"):
        game.find()
    for values in ([], ["d6"], 3, [None]):
        with pytest.raises(InputError):
            game.find("least mean(d(@n))", over={"n": values})
    with pytest.raises(LimitError):
        game.find("least mean(d(@n))", over={"n": range(10**18)})


def test_a_sample():
    roll = Roll('d{"miss":3, (hits: 1), (hits: 2)}')
    sample = roll.sample(4000, seed=7)
    assert sample == roll.sample(4000, seed=sample.seed) != roll.sample(4000, seed=8)
    frame = pandas.DataFrame(sample)
    assert frame["P(outcome)"].sum() == pytest.approx(1)
    assert sample.prob(eq="miss") == tuple(frame.loc[0, ["P(outcome)", "P(low)", "P(high)"]])
    assert sample.prob(eq=Record(hits=2)).value == pytest.approx(0.2, abs=0.03)
    never = sample.prob(eq=Record(hits=3))
    assert never.value == never.low == 0 < never.high < 0.002
    assert "4,000 plays" in sample._repr_html_()
    for wrong in (sample.mean, sample.prob, lambda: sample.prob(eq="mis"), lambda: roll.sample(0)):
        with pytest.raises(InputError):
            wrong()


def test_estimates_of_totals():
    sample = (2 @ pipsum.d(6)).sample(4000, seed=1)
    mean = sample.mean()
    assert mean.low < mean.value < mean.high < mean.low + 0.2
    assert mean.value == pytest.approx(sum(row["outcome"] * row["P(outcome)"] for row in sample))
    assert sample.prob(at_least=12) == sample.prob(eq=12)
    assert Roll("d6 > 3").sample(4000, seed=1).prob().value == pytest.approx(0.5, abs=0.04)
    assert Roll("3").sample(10).mean() == (3, None, None)


def test_a_sample_is_copied_whole_and_reads_a_question_as_prob_does():
    sample = Roll("3d6>=5").sample(1000, seed=1)
    assert pickle.loads(pickle.dumps(sample)).mean() == sample.mean()
    estimate = sample.prob()
    assert estimate.low < Roll("3d6>=5").prob() < estimate.high
