import doctest

import numpy as np
import pandas as pd
import polars as pl
import pytest

import entcli
from entcli.api import running as api
from entcli_plugins.estimators.apen import apen
from tests.data import LAMBDA


def test_every_kind_of_data_gives_the_same_result():
    (record,) = entcli.run("fasta", LAMBDA)
    letters = [record.alphabet[code] for code in record.values]
    codes = record.values.astype(int)
    forms = [LAMBDA, str(LAMBDA), record, [record], "".join(letters), letters, codes]
    forms += [1000 * codes - 5, codes.astype(">u2"), codes.astype(float), pd.Series(codes)]
    values = [entcli.run("block", form, lengths=3)["block_entropy"][0] for form in forms]
    assert len(set(values)) == 1


def test_columns_of_a_matrix_or_frame_are_records():
    matrix = np.random.default_rng(0).random((50, 2))
    table = entcli.run("apen", pd.DataFrame(matrix, columns=["a", "b"]))
    assert table["record"].tolist() == ["a", "b"]
    assert np.array_equal(table["apen"], entcli.run("apen", matrix)["apen"])


@pytest.mark.parametrize(
    ("data", "lengths", "gaps"),
    [
        ("800\n810\n790", [3], 0),
        ("ACGTRACGT-NN", [12], 4),
        (list("ACGTNNACGT"), [10], 2),
        ({"a": "ACGTACGT", "b": "GGCC"}, [8, 4], 0),
        (["to", "be", "to"], [3], 0),
        ({"id": ["a", "a"], "x": [1, 2]}, [2], 0),
        (b"abc", [3], 0),
    ],
)
def test_strings_and_lists(data, lengths, gaps):
    table = entcli.run("block", data, lengths=1)
    assert (table["length"].tolist(), table["gaps"].sum()) == (lengths, gaps)


def test_masked_values_are_gaps():
    assert entcli.run("apen", np.ma.masked_equal([1, 2, 9, 3], 9))["gaps"][0] == 1


def test_pandas_and_polars_take_a_table():
    table = entcli.run("block", LAMBDA)
    assert pd.DataFrame(table).shape == pl.DataFrame(table).shape == (4, 7)
    assert pl.DataFrame(table)["status"].dtype == pl.String


def test_a_plugin_is_an_ordinary_function():
    values = np.random.default_rng(0).random(100)
    assert apen(values, 3, r=0.3)["apen"] == entcli.run("apen", values, m=3, r=0.3)["apen"]


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        ("genome.fa", {}, "no such file"),
        ([0.5, 0.25], {}, "quantize"),
        ([1.0, np.inf], {}, "infinite"),
        ([], {}, "shape"),
        ([1j], {}, "real numbers"),
        (None, {}, "needs data"),
        ("ACGT", {"max_lag": 3}, "no option max_lag"),
        ("ACGT", {"max_length": -1}, "at least 1"),
    ],
)
def test_errors(data, options, words):
    with pytest.raises(entcli.EntcliError, match=words):
        entcli.run("block", data, **options)


@pytest.mark.parametrize("command", ["correlator", "block", "apen"])
def test_threads_do_not_change_a_bit(command):
    rng = np.random.default_rng(0)
    records = [rng.integers(5, size=length) for length in [300_000, *rng.integers(1, 4000, 200)]]
    one, three = (entcli.run(command, records, threads=threads) for threads in (1, 3))
    np.testing.assert_equal(dict(one), dict(three))


def test_the_docstring_is_true():
    assert doctest.testmod(api) == (0, 1)


def test_every_public_name_loads():
    assert all(getattr(entcli, name) is not None for name in entcli.__all__)
