from collections import Counter

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon

import entcli
from entcli import Symbols
from tests.data import LAMBDA
from tests.samples import alphabet, random_codes


def count_words(codes, length, both_strands):
    strands = [codes, np.where(codes < 0, -1, 3 - codes)[::-1]][: 1 + both_strands]
    words = (tuple(x[i : i + length]) for x in strands for i in range(len(x) - length + 1))
    return Counter(word for word in words if -1 not in word)


@pytest.mark.parametrize(
    ("symbols", "length"),
    [
        (tuple("ACGT"), 1),
        (tuple("ACGT"), 4),
        (tuple("ACGT"), 30),
        (alphabet(4), 2),
        (alphabet(200), 2),
    ],
)
def test_equals_the_definition(rng, symbols, length):
    codes = [
        random_codes(rng, n, len(symbols), gaps) for n, gaps in [(3000, 0), (900, 0.01), (90, 0)]
    ]
    codes[1][:200] = codes[0][:200]
    table = entcli.run("divergence", [Symbols(x, symbols) for x in codes], length=length, threads=3)
    counts = [count_words(x, length, symbols[0] == "A") for x in codes]
    words = list(set().union(*counts))
    rows = [[each[word] for word in words] for each in counts]
    expected = [jensenshannon(rows[i], rows[j], 2) for i, j in [(0, 1), (0, 2), (1, 2)]]
    assert table["distance"] == pytest.approx(expected, abs=1e-12)


def test_the_two_strands_are_one_unless_kept_apart():
    strands = [*entcli.run("fasta", LAMBDA), *entcli.run("reverse-complement", LAMBDA)]
    strands = [Symbols(each.values, each.alphabet) for each in strands]
    assert entcli.run("divergence", strands)["distance"].tolist() == [0]
    assert entcli.run("divergence", strands, one_strand=True)["distance"][0] > 0.05


def test_no_common_word_and_no_word():
    table = entcli.run("divergence", {1: "AAAAA", 2: "CCCCC", 3: "AC"})
    np.testing.assert_equal(table["distance"], [1, np.nan, np.nan])
    assert table["status"].tolist() == ["ok", "too short", "too short"]
