"""`diff`, `mask`, windows in time, `reverse-complement`, and the surrogates."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

import entcli
from tests import oracles
from tests.samples import random_symbols, spelled

BEATS = "rr_ms,beat\n800,N\n400,V\n1200,N\n800,N\n3000,N\n800,N\n"


def test_diff():
    (found,) = entcli.run("diff", entcli.Series([1, 4, np.nan, 16, 25], time=range(5)))
    np.testing.assert_equal((found.values, found.time), ([3, np.nan, np.nan, 9], [1, 2, 3, 4]))


@pytest.mark.parametrize(
    ("options", "hidden"),
    [
        ("--min 500 --max 2000", [1, 4]),
        ("--beats V,A", [1]),
        ("--keep-beats N --following", [1, 2]),
    ],
)
def test_mask_through_a_pipe(shell, saved, options, hidden):
    rows = shell(f"entcli numbers {saved(BEATS)} --rr ms | entcli mask {options}").rows
    assert [index for index, row in enumerate(rows) if row["value"] == "NA"] == hidden
    assert [row["time"] for row in rows] == ["0.8", "1.2", "2.4", "3.2", "6.2", "7.0"]


def test_windows_in_time(saved):
    def places(records, **options):
        return [
            (r.labels["start"], r.labels["end"]) for r in entcli.run("window", records, **options)
        ]

    sampled = entcli.run("numbers", saved("1\n" * 1080), rate=360)
    assert places(sampled, size="1s") == [(0, 360), (360, 720), (720, 1080)]
    assert places(sampled, size="1s", partial=True) == places(sampled, size=360)
    assert places(sampled, size="2s", step="100ms") == places(sampled, size=720, step=36)
    assert places(entcli.run("numbers", saved(BEATS), rr="ms"), size="2s") == [
        (0, 3),
        (3, 4),
        (4, 5),
    ]
    with pytest.raises(entcli.DataError, match="--rate"):
        places(np.arange(9.0), size="1min")


def test_reverse_complement():
    (other,) = entcli.run("reverse-complement", "AAACGTNCTTGA")
    assert spelled(other) == "TCAAG-ACGTTT"
    assert spelled(entcli.run("reverse-complement", other)[0]) == "AAACGT-CTTGA"
    assert [w.labels["start"] for w in entcli.run("window", other, size=5)] == [7, 2]


@pytest.mark.parametrize("length", [200, 201])
def test_phase_keeps_the_periodogram_where_the_ends_need_no_bridge(length):
    values = np.random.default_rng(0).normal(size=length)
    (surrogate,) = entcli.run("phase", values, seed=1)
    assert abs(np.fft.rfft(surrogate.values)) == pytest.approx(abs(np.fft.rfft(values)))
    assert not np.allclose(surrogate.values, values, atol=0.1)


@pytest.mark.parametrize(
    ("raw", "view", "error"), [(False, np.log, 0.05), (True, np.asarray, 0.03)]
)
def test_iaaft_keeps_the_values_the_gaps_and_nearly_the_spectrum(raw, view, error):
    values = np.exp(entcli.run("fiou", alpha=0, dt=0.2, n=2000, seed=1)[0].values)
    values[[5, 900]] = np.nan
    for surrogate in entcli.run("iaaft", values, seed=1, replicates=3, raw=raw):
        assert np.array_equal(np.isnan(surrogate.values), np.isnan(values))
        np.testing.assert_array_equal(np.sort(surrogate.values), np.sort(values))
        wanted, found = (
            entcli.run("correlation", view(x), max_lag=20)["K"] for x in (values, surrogate.values)
        )
        assert found == pytest.approx(wanted, abs=error)


@pytest.mark.parametrize("k", [2, 3, 8])
def test_a_shuffle_that_keeps_words(rng, k):
    record = random_symbols(rng, 3000, 3, gaps=0.002)
    (shuffled,) = entcli.run("shuffle", record, words=k, seed=1)
    assert oracles.word_counts([shuffled.values], k) == oracles.word_counts([record.values], k)
    assert not np.array_equal(shuffled.values, record.values)


def test_it_draws_every_such_sequence_equally_often():
    found = Counter(
        map(spelled, entcli.run("shuffle", "abacbbcab", words=2, seed=1, replicates=2000))
    )
    everything = np.indices([3] * 9).reshape(9, -1).T
    wanted = oracles.word_counts([np.array([0, 1, 0, 2, 1, 1, 2, 0, 1])], 2)
    assert len(found) == sum(oracles.word_counts([codes], 2) == wanted for codes in everything)
    assert chisquare(list(found.values())).pvalue > 1e-3
