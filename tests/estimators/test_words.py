from collections import Counter

import numpy as np
import pytest

import entcli
from entcli import Symbols
from tests.data import LAMBDA
from tests.readers.sequences.test_regions import reverse_complement
from tests.samples import random_codes, spelled


def make_records(rng):
    return [
        Symbols(random_codes(rng, length, 4, 0.01), tuple("ACGT"), {"record": f"r{length}"})
        for length in (0, 2, 90, 400)
    ]


def count(text, length, canonical):
    found = [text[place : place + length] for place in range(len(text) - length + 1)]
    return Counter(min(x, reverse_complement(x)) if canonical else x for x in found if "-" not in x)


@pytest.mark.parametrize("length", [1, 4, 9, 31, 32])
@pytest.mark.parametrize("canonical", [False, True])
def test_counts(rng, length, canonical):
    def read(table, rows):
        assert table["word"][rows].tolist() == sorted(set(table["word"][rows]))
        return +Counter(dict(zip(table["word"][rows], table["count"][rows], strict=True)))

    records, options = make_records(rng), {"length": length, "canonical": canonical}
    expected = [count(spelled(record), length, canonical) for record in records]
    table = entcli.run("words", records, **options)
    assert [read(table, table["record"] == x.labels["record"]) for x in records] == expected
    assert table["status"][0] == "too short"
    pooled = entcli.run("words", records, pool=True, **options)
    assert read(pooled, slice(None)) == sum(expected, Counter())
    np.testing.assert_allclose(pooled["frequency"], pooled["count"] / pooled["count"].sum())


def test_gc_content(cli):
    rows = cli("words --canonical", LAMBDA).rows
    assert [(row["word"], int(row["count"])) for row in rows] == [("A", 24_320), ("C", 24_182)]


def test_absent_words_count_in_a_mean(cli, saved):
    outcome = cli("words --mean", saved(">a\nAAAA\n>b\nAACC\n"))
    assert list(map(float, outcome.column("frequency"))) == [0.75, 0.25, 0, 0]


def test_spelling(cli, saved):
    path = saved("to be to be")
    rows = cli("text --words then words --length 2", path).rows
    assert {x["word"]: x["count"] for x in rows} == {
        "be be": "0", "be to": "1", "to be": "2", "to to": "0"
    }  # fmt: skip
    assert "_" in cli("text then words", path).column("word")
    assert cli("text then words --canonical", path).fails(1, "only DNA and RNA")
    assert cli("text --words then motif 'to be'", path).out.endswith("\n1010\n")
    assert cli("text then motif o_B", path).out.endswith("\n01000001000\n")


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("AA,TT", ["AA", "TT"]),
        ("g,ACA", ["G", "ACA"]),
        ("WNu", [f"{x}{y}T" for x in "AT" for y in "ACGT"]),
    ],
)
def test_motifs(rng, given, words):
    def mark(text, place):
        if text.startswith(tuple(words), place):
            return "1"
        spans = [text[place : place + len(x)] for x in words if place + len(x) <= len(text)]
        return "-" if "-" in "".join([text[place], *spans]) else "0"

    records = make_records(rng)
    for record, found in zip(records, entcli.run("motif", records, words=given), strict=True):
        text = spelled(record)
        assert spelled(found) == "".join(mark(text, place) for place in range(len(text)))


def test_a_motif_of_other_symbols(cli):
    assert cli("fasta then motif AXA", LAMBDA).fails(1, "no symbol 'X'", "A C G T")
