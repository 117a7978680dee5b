"""`shift`, and the tests of coupling that it makes."""

import numpy as np
import pytest

import entcli
from tests.numerics.coupling import slow


def list_shifts(length, **options):
    records = entcli.run("shift", np.arange(float(length)), seed=1, replicates=600, **options)
    shifts = [int(each.values.argmin()) for each in records]
    for each, shift in zip(records, shifts, strict=True):
        assert np.array_equal(each.values, np.roll(np.arange(length), shift))
    return shifts


def test_shifts_keep_their_margin():
    assert set(list_shifts(20)) == set(range(1, 20))
    assert set(list_shifts(40, margin=0.25)) == set(range(10, 31))
    assert 50 <= min(list_shifts(5000)) < max(list_shifts(5000)) <= 4950


def test_gaps_and_times_stay():
    series = entcli.Series(np.array([1, np.nan, 2, 3, np.nan, 4]), time=np.arange(6.0))
    (shifted,) = entcli.run("shift", series, seed=1, margin=0.5)
    assert np.array_equal(shifted.values, [3, np.nan, 4, 1, np.nan, 2], equal_nan=True)
    assert np.array_equal(shifted.time, series.time)
    (shifted,) = entcli.run("shift", entcli.Symbols(np.array([0, -1, 1]), ("a", "b")), seed=1)
    assert shifted.values.tolist() == [1, -1, 0]


def run_in_windows(command, pair, size, **options):
    windows = entcli.run("window", pair, size=size)
    return entcli.run(command, windows, null="shift --seed 1", null_count=39, **options)


@pytest.mark.parametrize("as_bits", [False, True])
def test_a_one_way_coupling_is_found_that_way_alone(as_bits):
    rng = np.random.default_rng(0)
    pair = slow.make_one_way(rng, 40 * 300, 0.9, memory=0 if as_bits else 0.5)
    table = run_in_windows("transfer-entropy", [1.0 * (x > 0) if as_bits else x for x in pair], 300)
    is_found = table["te_p"] <= 0.05
    assert is_found[table["record"] == "1"].all()
    assert is_found[table["record"] == "2"].sum() <= 5


def test_a_record_with_few_different_shifts_is_not_tested():
    x, ramp = np.random.default_rng(0).normal(size=400), np.arange(400.0)
    halves = [entcli.Symbols((each > 200).astype(np.int8), ("a", "b")) for each in (ramp, ramp)]
    for pair, status in [
        ([x, ramp], "too slow to shift"),
        (halves, "too slow to shift"),
        ([x[:45], x[45:90]], "too short"),
    ]:
        table = entcli.run("cross-information", pair, null="shift --seed 1", null_count=3)
        assert table["status"] == [status]
        assert np.isnan(table["mi_p"])
