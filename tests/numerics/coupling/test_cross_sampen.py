"""`cross-sampen`."""

import numpy as np
import pytest
from scipy.special import erf

from entcli_plugins.estimators.cross_sampen import cross_sampen
from tests.numerics.coupling import slow


def get_matches(table):
    return [*table["matches_m"], *table["matches_m1"]]


@pytest.mark.parametrize(("m", "delay"), [(1, 1), (2, 1), (2, 3), (4, 2)])
@pytest.mark.parametrize("length", [12, 300, 2100])
@pytest.mark.parametrize(("decimals", "gaps", "offset"), [(9, 0, 0), (0, 0.05, 2), (1, 0.05, -2)])
def test_counts_agree_with_the_oracle(m, delay, length, decimals, gaps, offset):
    rng = np.random.default_rng(length)
    x, y = (slow.add_gaps(rng, x.round(decimals), gaps) for x in slow.make_one_way(rng, length))
    expected = slow.cross_matches(x, y + offset, m, 1, delay)
    for pair in (x, y + offset), (y + offset, x):
        assert get_matches(cross_sampen(*pair, m=m, delay=delay, tolerance=1)) == expected


@pytest.mark.parametrize("threads", [1, 2])
def test_each_series_is_standardised(threads):
    x, y = slow.make_one_way(np.random.default_rng(0), 6500)
    expected = slow.cross_matches(*((z - z.mean()) / z.std() for z in (x, y)), 2, 0.2, 1)
    table = cross_sampen(1e200 * x, y + 1000, threads=threads)
    assert get_matches(table) == expected
    assert table["cross_sampen"] == pytest.approx([np.log(expected[0] / expected[1])])


def test_gaussian_noises():
    table = cross_sampen(*np.random.default_rng(0).normal(size=(2, 20_000)))
    assert table["cross_sampen"] == pytest.approx([-np.log(erf(0.1))], abs=0.01)


def test_statuses():
    x, flat = np.random.default_rng(0).normal(size=300), np.ones(300)
    for pair, options, status in [
        ((x[:2], x[:2]), {}, "too short"),
        ((x, x * np.nan), {}, "too short"),
        ((x, x + 100), {"tolerance": 1}, "no matches"),
        ((x, flat), {}, "constant"),
        ((x.round(), x.round()), {}, "below resolution"),
    ]:
        assert cross_sampen(*pair, **options)["status"] == [status]
    assert cross_sampen(flat, flat)["cross_sampen"] == [0]
