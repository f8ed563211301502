"""Rolls made from rolls, from weights and from tables."""

import copy
import itertools
import operator
import pickle
import threading
from collections import Counter
from fractions import Fraction

import numpy
import pipsum
import pytest
from pipsum import InputError, LimitError, Record, Roll

d4, d6 = Roll("d4"), Roll("d6")


def by_hand(function, *dice):
    ways = Counter(itertools.starmap(function, itertools.product(*dice)))
    return {outcome: Fraction(count, sum(ways.values())) for outcome, count in ways.items()}


@pytest.mark.parametrize(
    "name", ["add", "sub", "mul", "truediv", "floordiv", "mod", "lt", "le", "gt", "ge"]
)
def test_operators_agree_with_python(name):
    apply = getattr(operator, name)
    left, right = [Fraction(face) for face in range(-2, 4)], [-1, -2, -3, -4]
    assert apply(d6 - 3, -d4).table(exact=True) == by_hand(apply, left, right)
    assert apply(d6 - 3, 2).table(exact=True) == by_hand(apply, left, [2])
    for number in (Fraction(3), 3, 3.0, numpy.int64(3)):
        assert apply(number, -d4).table(exact=True) == by_hand(apply, [Fraction(3)], right)


def test_equality_and_truth():
    assert d6 == d6 and d6 != Roll("d6") and d6 in {d6}
    assert (d6.eq(d6).prob(exact=True), d6.ne(1).prob(exact=True)) == (
        Fraction(1, 6),
        Fraction(5, 6),
    )
    for roll in (d6 > 3, d6, Roll("d20 >= 11"), pipsum.load("d6")["d6"]):
        with pytest.raises(TypeError, match=r"call \.prob\(\)"):
            bool(roll)
    with pytest.raises(TypeError):
        d6 + "d6"


@pytest.mark.parametrize("truth", [d6 == 6, d6 != 6, numpy.False_, numpy.int64(6) == 6])
def test_a_bool_is_no_operand(truth):
    for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "matmul", "lt", "ge"):
        for operands in ((truth, d6), (d6, truth)):
            with pytest.raises(InputError, match=r"roll\.eq\(6\)"):
                getattr(operator, name)(*operands)
    with pytest.raises(InputError, match="a bool"):
        d6.eq(truth)
    assert (d6.eq(6) * d6).mean(exact=True) == Fraction(7, 12)


def test_repeats_are_descriptions():
    assert (1_000_000_000 @ d6).mode() == 3_500_000_000
    assert (d4 @ d6).table(exact=True) == Roll("(d4)d6").table(exact=True)


def test_long_loops_on_a_small_stack():
    def work():
        total, parity = Roll("0"), d6
        for _ in range(1000):
            total, parity = total + d6, (parity + d6) % 2
        answers.extend([total.mean(), parity.prob(eq=1)])

    answers = []
    before = threading.stack_size(1 << 18)
    try:
        thread = threading.Thread(target=work)
        thread.start()
    finally:
        threading.stack_size(before)
    thread.join()
    assert answers == [3500, 0.5]


def test_limits_carry_over():
    small = Roll("d6", limits=pipsum.Limits(max_memory=10_000))
    with pytest.raises(LimitError) as caught:
        (5000 @ (d6 + small)).table()
    assert caught.value.code == "memory-limit"


def test_weights():
    die = Roll.from_weights({1: 7**200_000, 2: 3 * 7**200_000, 3: 0})
    assert die.table(exact=True) == {1: Fraction(1, 4), 2: Fraction(3, 4)}
    mixed = Roll.from_weights({"a": 0.1, Fraction(1, 2): Fraction(1, 10), Roll("d2"): 0.2})
    assert mixed.outcomes() == {0.5: 0.25, 1: 0.25, 2: 0.25, "a": 0.25}


@pytest.mark.parametrize(
    "weights",
    [
        {},
        {1: 0},
        {1: -1, 2: 2},
        {1: float("nan")},
        {1: "2"},
        {frozenset([1, 2]): 1},
        {Record(a=1, A=2): 1},
        [1],
    ],
)
def test_wrong_weights(weights):
    with pytest.raises(InputError):
        Roll.from_weights(weights)


def test_map_and_given():
    attack = d6.map(lambda face: Record(hits=face // 4, crits=face // 6))
    pair = 2 @ attack
    assert pair.prob(eq=Record(crits=2, hits=2), exact=True) == Fraction(1, 36)
    assert pair.field("hits").mean() == 1
    assert pair.map(lambda it: it.hits + it.crits).mean(exact=True) == Fraction(4, 3)
    assert pair.given(lambda it: it.crits == 0).outcomes(exact=True)[Record()] == Fraction(9, 25)
    assert d6.map(lambda face: face > 4).prob(exact=True) == Fraction(1, 3)
    for wrong in (
        lambda: d6.given(lambda _: False),
        lambda: Roll("d6!").map(abs),
        lambda: d6.map(print),
    ):
        with pytest.raises(InputError):
            wrong()


def test_a_record_is_a_value():
    record = Record(hits=1, crits=0)
    assert {record} == {Record(hits=1)} == {pickle.loads(pickle.dumps(record))}
    assert record != Record(hits=2)
    with pytest.raises(AttributeError):
        _ = record.hist
    with pytest.raises(AttributeError):
        record.hits = 2


def test_a_table_answers_questions():
    [table] = pipsum.run("output [highest 3 of 4d6]")
    assert table.stats(exact=True) == Roll("4d6kh3").stats(exact=True)
    assert (table.to_roll() + table).prob(eq=36, exact=True) == Fraction(7, 432) ** 2
    assert Roll("d6!").table().mean(exact=True) == Fraction(21, 5)
    with pytest.raises(InputError, match="part of a table"):
        d6.table(at_least=3).mean()
    with pytest.raises(InputError, match="no outcomes"):
        pipsum.run("output d{}")[0].mean()


def test_a_composed_error_has_no_place():
    with pytest.raises(InputError) as caught:
        (1 / (d6 - 1)).mean()
    assert (caught.value.code, caught.value.span) == ("division-by-zero", None)


def test_dice_powers_and_bounds():
    assert pipsum.d(6).table() == d6.table()
    assert pipsum.d(pipsum.d(2)).table(exact=True) == {1: Fraction(3, 4), 2: Fraction(1, 4)}
    assert abs(d6 - 4).table() == d6.map(lambda face: abs(face - 4)).table()
    assert (d6**2).mean(exact=True) == Fraction(91, 6)
    assert (2**d6).mean() == 21
    assert d6.sd() == pytest.approx((35 / 12) ** 0.5, rel=1e-15)
    swing = Roll("d4! * (d2 * 2 - 3)").map(lambda total: total, lowest=-2, highest=5, exact=True)
    assert swing.table(exact=True)[-2] == Fraction(3, 8)
    assert swing.table(exact=True)[5] == Fraction(1, 8)
    for wrong in (lambda: pipsum.d(0), lambda: d6.map(abs, lowest=3, highest=2)):
        with pytest.raises(InputError):
            wrong()


def test_and_and_or_are_as_in_python():
    assert ((d6 > 3) & (d6 > 4)).prob(exact=True) == Fraction(1, 6)
    assert ((d6 > 3) | (d6 > 4)).prob(exact=True) == Fraction(2, 3)
    assert (d6 & 4).table(exact=True) == {0: Fraction(1, 2), 4: Fraction(1, 2)}
    assert (1 | d6).table() == d6.map(lambda face: 1 | face).table()
    with pytest.raises(InputError, match="whole numbers"):
        _ = (d6 / 2) & 1


def test_map_over_several_rolls():
    def duel(attack, bonus, defence):
        return d6 if attack + bonus > defence else "miss"

    written = Roll('if d4 + 1 > 2d3 then d6 else "miss"').table(exact=True)
    assert pipsum.map(duel, Roll("d4"), 1, Roll("2d3").table()).table(exact=True) == written
    with pytest.raises(pipsum.LimitError, match="combinations"):
        pipsum.map(max, *[Roll("d1000")] * 4)


def test_any_roll_is_copied_and_pickled():
    game = pipsum.load('def hit = d20 >= @ac\n"Sword": (hits: hit)', params={"ac": 11})
    long = sum([d6] * 3000)
    shared = Roll("1")
    for _ in range(40):
        shared = shared * shared
    for roll in (
        game["Sword"].field("hits"),
        game.roll("hit", params={"ac": 16}),
        d6.map(lambda face: d6 if face == 1 else face).given(lambda face: face != 3),
        Roll.from_weights({abs(-d6): 1, 7: 0.5}),
        pipsum.run("output d4 output 2d4")[1].to_roll(),
        Roll("2d6>=5").table().to_roll(),
        long,
        shared,
    ):
        for again in (copy.copy(roll), copy.deepcopy(roll), pickle.loads(pickle.dumps(roll))):
            assert again.mean(exact=True) == roll.mean(exact=True)
    rounded = pickle.loads(pickle.dumps(d6.map(lambda face: face, exact=False)))
    with pytest.raises(pipsum.LimitError):
        rounded.mean(exact=True)
