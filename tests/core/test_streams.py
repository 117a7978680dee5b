import numpy as np
import pytest

import entcli
from entcli.formats.input import open_literal
from entcli.formats.streams import format_stream, read_stream
from entcli.records.batch import gather_batches

NAMES = ["plain", "plain", 'a b\t"c"%41\n', "", "=1+1", "NA", "007", "ё>"]
ALPHABETS = [
    "ACGT",
    "01",
    " abc",
    "аб в",
    "a-_>%,\n",
    ["to", "be", "N"],
    list(map(str, range(300))),
    "",
]


def written(records):
    return b"".join(format_stream(gather_batches(records))).decode()


def read(text):
    with open_literal(text) as file:
        return [record for batch in read_stream(file) for record in batch]


def labels(rng, name):
    return {
        "file": "my data/1",
        "record": name,
        "start": int(rng.integers(99)),
        "alpha": rng.random(),
    }


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr("entcli.formats.input._HEAD_SIZE", 2000)
    monkeypatch.setattr("entcli.formats.input._BLOCK_SIZE", 1500)


@pytest.mark.parametrize("alphabet", ALPHABETS, ids=len)
def test_symbols_survive(rng, alphabet):
    records = [
        entcli.Symbols(rng.integers(-1, len(alphabet), length), tuple(alphabet), labels(rng, name))
        for name, length in zip(NAMES, rng.choice([0, 1, 80, 161, 900], 8), strict=True)
    ]
    for before, after in zip(records, read(written(records)), strict=True):
        assert (after.alphabet, after.labels) == (before.alphabet, before.labels)
        assert np.array_equal(after.values, before.values)


@pytest.mark.parametrize("timed", [False, True])
def test_series_survive_to_the_last_bit(rng, timed):
    same = labels(rng, "")
    records = []
    for name, length in zip(NAMES, rng.choice([0, 1, 2, 60], 8), strict=True):
        values = rng.normal(size=length) * 10.0 ** rng.integers(-300, 300, length)
        values[rng.random(length) < 0.2] = np.nan
        time = rng.random(length) if timed else None
        records.append(entcli.Series(values, time, same | {"record": name}))
    for before, after in zip(records, read(written(records)), strict=True):
        assert after.labels == before.labels
        np.testing.assert_equal((after.values, after.time), (before.values, before.time))


def test_format_1_stays_readable():
    symbols = read(">a%20b entcli=1 alphabet=_x start=5\nx_-\n>c entcli=1 tokens=be,to\nto - be\n")
    assert [(r.labels, r.alphabet, r.values.tolist()) for r in symbols] == [
        ({"record": "a b", "start": 5}, (" ", "x"), [1, 0, -1]),
        ({"record": "c"}, ("be", "to"), [1, -1, 0]),
    ]
    (series,) = read("record\tindex\ttime\tvalue\nx\t0\t0.0\t1.5\nx\t1\t0.5\tNA\n")
    np.testing.assert_equal((series.values, series.time), ([1.5, np.nan], [0, 0.5]))


def test_rows_filtered_out_are_gaps():
    (series,) = read("record\tindex\tvalue\nx\t3\t1\nx\t5\t2\n")
    np.testing.assert_equal(series.values, [1, np.nan, 2])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (">a entcli=2 alphabet=01\n01\n", "upgrade"),
        (">a entcli=1 alphabet=01\n012\n", "does not list"),
        (">a entcli=1 alphabet=01\n01\n>b\nAC\n", "separate files"),
        ("record\tindex\tvalue\nx\t0\toops\n", "no longer fits"),
        ("record\tindex\tvalue\n", "no values"),
    ],
)
def test_damaged_streams(text, words):
    with pytest.raises(entcli.DataError, match=words):
        read(text)
