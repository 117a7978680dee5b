import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from entcli import Symbols
from entcli_plugins.numerics.fluctuations import window_sums
from tests.samples import alphabet, batch_of, random_symbols


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("size", [3, 200])
@pytest.mark.parametrize("few", [1, 1000])
def test_both_methods_equal_counting_each_window(rng, monkeypatch, few, size, pooled):
    monkeypatch.setattr(window_sums, "_FEW_SYMBOLS", few)
    records = [random_symbols(rng, length, size, gaps=0.01) for length in (40, 41, 300)]
    lengths = np.array([1, 2, 7, 21, 39, 40])
    found = window_sums.sum_windows(batch_of(records, pooled), lengths)
    for column, length in enumerate(lengths):
        samples = [sliding_window_view(record.values, length) for record in records]
        for sample, windows in enumerate([np.vstack(samples)] if pooled else samples):
            counts = [np.bincount(row, minlength=size) for row in windows if row.min() >= 0]
            expected = np.var(counts, axis=0).sum() / 2 if counts else np.nan
            assert found.windows()[sample, column] == len(counts)
            assert found.variances()[sample, column] == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("size", [2, 3, 20])
def test_a_tiny_variance_of_long_windows_keeps_its_digits(size):
    codes, length = np.arange(600_000) % size, 400_001
    record = Symbols(codes, alphabet(size))
    before = [np.r_[0, (codes == code).cumsum()] for code in range(size)]
    expected = sum(np.var(each[length:] - each[:-length]) for each in before) / 2
    found = window_sums.sum_windows(batch_of([record]), np.array([length]))
    assert found.variances()[0, 0] == pytest.approx(expected, rel=1e-11)
