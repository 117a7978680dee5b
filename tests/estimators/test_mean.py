import numpy as np
import pytest

import entcli
from tests.samples import random_series

NAMES = "mean", "sd", "min", "max"


def summarise(values):
    known = values[~np.isnan(values)]
    return [known.mean(), known.std(ddof=1), known.min(), known.max()]


def test_records_and_their_pool_agree_with_numpy(rng):
    series = [random_series(rng, length, gaps=0.05) for length in (20, 500, 20, 77)]
    records = [entcli.Series(values) for values in [*series, [], [np.nan]]]
    apart, pooled = (entcli.run("mean", records, pool=pool) for pool in (False, True))
    for index, values in enumerate(series):
        assert [apart[name][index] for name in NAMES] == pytest.approx(summarise(values))
    assert [pooled[name][0] for name in NAMES] == pytest.approx(summarise(np.concatenate(series)))


@pytest.mark.parametrize("pool", [False, True])
@pytest.mark.parametrize(
    ("values", "expected", "status"),
    [
        ([np.nan], [np.nan] * 4, "too short"),
        ([3.0], [3, np.nan, 3, 3], "too short"),
        ([0.1] * 7, [0.1, 0, 0.1, 0.1], "ok"),
        ([1e9 + 1, 1e9 + 2, 1e9 + 3], [1e9 + 2, 1, 1e9 + 1, 1e9 + 3], "ok"),
        ([1e200, 2e200, 3e200], [2e200, 1e200, 1e200, 3e200], "ok"),
    ],
)
def test_awkward_series(values, expected, status, pool):
    table = entcli.run("mean", entcli.Series(values), pool=pool)
    np.testing.assert_allclose([table[name][0] for name in NAMES], expected, rtol=1e-14)
    assert table["status"][0] == status
