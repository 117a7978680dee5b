"""The exponents of `dfa`: their ranges, gaps, and the limits of floats."""

import numpy as np
import pytest

import entcli
from entcli_plugins.estimators.dfa import dfa
from tests.data import real


def summarise(values, **options):
    return entcli.run("dfa", values, summary=True, **options)


def as_records(rows):
    return [entcli.Series(row) for row in rows]


def test_masked_beats_hardly_move_the_exponents():
    beats = entcli.run("numbers", real("rr_nsr004"))[0].values[:35_000].reshape(-1, 350)
    masked = np.where(np.random.default_rng(0).random(beats.shape) < 0.03, np.nan, beats)
    whole, found = (summarise(as_records(x), ranges="4:16,16:64") for x in (beats, masked))
    assert set(found["status"]) == {"ok"}
    for name in ("alpha_4_16", "alpha_16_64"):
        assert np.sqrt(np.mean((found[name] - whole[name]) ** 2)) < 0.04


@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize(("summed", "alpha"), [(False, 0.5), (True, 1.5)])
def test_the_default_fit_is_unbiased(gaps, summed, alpha):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(400, 300))
    rows = np.where(rng.random(rows.shape) < gaps, np.nan, rows.cumsum(axis=1) if summed else rows)
    assert summarise(as_records(rows))["alpha"].mean() == pytest.approx(
        alpha, abs=0.04 if summed else 0.015
    )


def test_a_short_range_has_every_size(rng):
    values = rng.normal(size=400)
    table = summarise(values, ranges="4:16,16:64")
    for first, last in ((4, 16), (16, 64)):
        curve = entcli.run("dfa", values, sizes=f"{first}:{last}")
        slope = np.polyfit(np.log(curve["n"]), np.log(curve["F"]), 1)[0]
        assert table[f"alpha_{first}_{last}"] == pytest.approx(slope)


def test_a_range_that_is_not_covered_is_not_ok():
    values = np.random.default_rng(0).normal(size=400)
    broken = np.where(np.arange(400) % 50 < 25, values, np.nan)
    table = summarise(as_records([values, values[:200], values[:50], broken]), ranges="16:64")
    assert table["status"].tolist() == ["ok", "undersampled", "too short", "too short"]
    assert np.isnan(table["alpha"][2:]).all()
    assert summarise(values[:60])["status"] == "undersampled"


def test_an_inherited_range_is_kept():
    values = np.random.default_rng(0).normal(size=2000)
    batch = entcli.SeriesBatch.from_lengths(values, [2000])
    chosen = entcli.Inherited({"fit_from": 12, "fit_to": 30})
    row = dfa.function(batch, summary=True, inherited=chosen)
    assert row["alpha"] == summarise(values, sizes=[12, 15, 20, 25, 30])["alpha"]


@pytest.mark.parametrize("huge", [2.0**31, 1e15, 1e300])
@pytest.mark.parametrize("order", [1, 2])
def test_one_huge_value(huge, order):
    values = np.random.default_rng(0).normal(size=1000)
    values[[1, 300]] = np.nan
    first, last = (summarise(x, order=order) for x in ([huge, *values[1:]], [*values[:-1], huge]))
    assert first["alpha"] == summarise(values, order=order)["alpha"]
    assert last["status"] == "outlier"
    # Boxes of 7 do not reach the last value.
    found, expected = (
        entcli.run("dfa", x, sizes=7)["F"] for x in ([*values[2:300], huge], values[2:300])
    )
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("offset", [0, 1e6])
def test_rounding_is_no_fluctuation(offset):
    line = offset + 0.1 * np.arange(5000)
    assert not entcli.run("dfa", line, order=2)["F"].any()
    table = summarise(line, order=2)
    assert (np.isnan(table["alpha"][0]), table["status"][0]) == (True, "constant")


def test_a_steep_trend_leaves_the_noise_as_it_is():
    noise = np.random.default_rng(0).normal(size=5000)
    found, expected = (entcli.run("dfa", noise + s * np.arange(5000), order=2) for s in (1e6, 0))
    assert found["F"] == pytest.approx(expected["F"], rel=1e-4)


@pytest.mark.parametrize(
    ("command", "options", "column"),
    [
        ("dfa", {"summary": True}, "alpha"),
        ("dfa", {"summary": True, "q": [2]}, "h_2"),
        ("dfa", {"sizes": [500]}, "F"),
        ("higuchi", {}, "higuchi"),
    ],
)
def test_an_overflow_is_out_of_range(command, options, column):
    table = entcli.run(command, np.random.default_rng(1).uniform(-1, 1, 3000) * 1.7e308, **options)
    assert np.isnan(table[column][0])
    assert table["status"][0] == "out of range"
