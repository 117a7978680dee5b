import numpy as np
import pytest
from scipy.special import digamma

import entcli
from tests import oracles
from tests.data import real
from tests.samples import random_symbols


def miller_madow(counts):
    return oracles.entropy(counts) + (len(counts) - 1) / (2 * counts.sum() * np.log(2))


def grassberger(counts):
    g = digamma(counts) + (-1.0) ** counts / 2 * (digamma((counts + 1) / 2) - digamma(counts / 2))
    return (np.log(counts.sum()) - counts @ g / counts.sum()) / np.log(2)


def chao_shen(counts):
    p = counts / counts.sum() * (1 - min(np.sum(counts == 1), counts.sum() - 1) / counts.sum())
    return -np.sum(p * np.log2(p) / (1 - (1 - p) ** counts.sum()))


@pytest.mark.parametrize("formula", [None, miller_madow, grassberger, chao_shen])
def test_equals_the_definition(rng, formula):
    records = [random_symbols(rng, length, 3, gaps=0.01) for length in (800, 90)]
    correction = formula.__name__.replace("_", "-") if formula else "none"
    table = entcli.run("block", records, lengths=[1, 5, 40], correction=correction, pool=True)

    def expected(length):
        words = oracles.word_counts([record.values for record in records], length)
        return (formula or oracles.entropy)(np.array(list(words.values())))

    assert table["block_entropy"] == pytest.approx([expected(n) for n in (1, 5, 40)], abs=1e-9)
    gains = [expected(n + 1) - expected(n) for n in (1, 5, 40)]
    assert table["h_block"] == pytest.approx(gains, abs=1e-9)


def test_reference_values():
    table = entcli.run("block", real("bsubtilis"), lengths=[1, 2, 3, 8, 9])
    expected = [1.987825, 3.951342, 5.900398, 15.574462, 17.465942]
    assert table["block_entropy"] == pytest.approx(expected, abs=1e-6)


def test_words_of_64_bits_and_more():
    table = entcli.run("block", "A" * 32 + "T", lengths=[32, 33, 34])
    np.testing.assert_array_equal(table["block_entropy"], [1, 0, np.nan])
    assert table["status"].tolist() == ["undersampled", "too short", "too short"]


def test_the_default_table_ends_before_the_artefact(rng):
    bases = rng.integers(4, size=int(rng.integers(2000, 200_000)))
    table = entcli.run("block", bases)
    assert set(table["status"]) == {"ok"}
    assert table["h_block"].min() > 1.96
    last = table["L"][-1]
    assert entcli.run("block", bases, lengths=last + 1)["status"][0] == "undersampled"
    assert entcli.run("block", bases, summary=True)["L"].tolist() == [last]


def test_an_orderly_sequence_goes_further():
    table = entcli.run("block", "ACGTT" * 1000)
    assert (table["L"][-1], table["h_block"][-1]) == (32, pytest.approx(0, abs=1e-6))


def test_one_symbol_has_no_entropy():
    assert str(entcli.run("block", "AAAA")["block_entropy"][0]) == "0.0"
