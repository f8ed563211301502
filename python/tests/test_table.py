"""A table as a mapping, as arrays and as a picture."""

import copy
import math
import pickle
import tracemalloc
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from xml.etree import ElementTree

import numpy
import pandas
import pipsum
import pytest
from pipsum import Roll


def test_it_is_a_read_only_mapping() -> None:
    table = Roll("d{1,1,4}").table(exact=True)
    assert isinstance(table, Mapping)
    assert (len(table), list(table), table.get(2)) == (2, [1, 4], None)
    assert table == {1: Fraction(2, 3), 4: Fraction(1, 3)}
    assert copy.deepcopy(table) == table
    with pytest.raises(TypeError):
        table[2] = 1
    with pytest.raises(AttributeError):
        table.label = "other"
    with pytest.raises(TypeError, match="dict"):
        pickle.dumps(table)


@pytest.mark.parametrize(
    "key",
    [
        *(1, True, 1.0, 1.5, 1.25, 0, 2**70, Fraction(3, 2), Fraction(1, 2**70), Decimal("1.5")),
        *(numpy.int8(2), numpy.float32(0.5), math.nan, math.inf, Decimal("1e-999999999")),
        *("1", None, (1,)),
    ],
    ids=repr,
)
def test_keys_behave_as_in_a_dict(key: object) -> None:
    table = Roll("d4 / 2").table()
    plain = {Fraction(face, 2): 0.25 for face in range(1, 5)}
    assert (key in table, table.get(key)) == (key in plain, plain.get(key))


def test_counts_are_out_of_the_denominator() -> None:
    table = Roll("200d2").table(exact=True)
    assert table.denominator == 2**200
    assert table.counts == [math.comb(200, heads) for heads in range(201)]
    floats = Roll("2d2").table()
    assert (table.exact, floats.exact) == (True, False)
    assert (floats.counts, floats.denominator, floats.beyond, floats.error_bound) == (None,) * 4


def test_numpy_and_pandas_take_the_arrays() -> None:
    table = Roll("2d2 - 3").table(exact=True)
    totals, chances = numpy.asarray(table.totals), numpy.asarray(table.chances)
    assert (totals.dtype, chances.dtype) == (numpy.int64, numpy.float64)
    assert (totals.tolist(), chances.tolist()) == ([-1, 0, 1], [0.25, 0.5, 0.25])
    assert numpy.exp(table.log_chances) == pytest.approx(chances)
    frame = pandas.DataFrame({"total": table.totals, "p": table.chances})
    assert frame.set_index("total")["p"].to_dict() == pandas.Series(table).to_dict() == table
    chances[0] = 9
    assert table.chances[0] == 0.25
    assert Roll("d3 / 2").table().totals.tolist() == [0.5, 1, 1.5]


@pytest.mark.parametrize("rows", [2**20, 2**20 + 1])
def test_arrays_longer_than_one_batch(rows: int) -> None:
    table = Roll(f"d{rows}").table(exact=False)
    assert len(table) == len(table.chances) == rows
    assert numpy.array_equal(table.totals, numpy.arange(1, rows + 1))


def test_rows_stay_out_of_python_until_they_are_read() -> None:
    tracemalloc.start()
    table = Roll("1000d6").table(exact=True)
    assert (len(table), table[1000]) == (5001, Fraction(1, 6**1000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000


def test_an_empty_table() -> None:
    table = Roll("3d6").table(at_least=19)
    assert (dict(table), len(table.totals), len(table.chances), bool(table)) == ({}, 0, 0, False)
    assert "from 19" in str(table)


def test_a_window_is_not_summarised_as_if_it_were_the_whole() -> None:
    assert "mean 10.5" in str(Roll("3d6").table())
    window = Roll("3d6").table(at_least=15)
    assert "mean" not in str(window) + pipsum.chart(window)
    with pytest.raises(pipsum.InputError, match="part of a table"):
        pipsum.chart(window, view="at-most")


def test_text_says_when_it_is_abridged_and_names_no_flags() -> None:
    for formula in ("100d6", "d1000"):
        text = str(Roll(formula).table())
        assert "dict(table) lists every total" in text
        assert "--" not in text


def test_charts() -> None:
    label = "<script> & 'more'"
    tables = pipsum.run(f'output 2d6 named "{label}" output d12')
    assert tables[0]._repr_svg_() == pipsum.chart(tables[0])._repr_svg_()
    charts = {pipsum.chart(tables, view=view) for view in ("exactly", "at-least", "at-most")}
    assert len(charts) == 3
    for chart in charts:
        text = "".join(ElementTree.fromstring(chart).itertext())
        assert label in text
        assert "output 2" in text
