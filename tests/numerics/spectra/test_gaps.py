"""`spectral` of a record with gaps, or with extreme values, against that of the plain record."""

import numpy as np
import pytest
from scipy.signal import lfilter

import entcli
from tests.benchmarks.surrogates import add_gaps, draw_autoregression

TIMES = np.arange(1000)
PROCESSES = {
    "white": lambda rng: rng.normal(size=1000),
    "AR(0.9)": lambda rng: draw_autoregression(rng, 1000, 0.9),
    "AR(0.99)": lambda rng: draw_autoregression(rng, 1000, 0.99),
    "resonance": lambda rng: lfilter([1], [1, -1.8, 0.96], rng.normal(size=1000)),
    "tone": lambda rng: np.sin(TIMES * rng.uniform(0.1, 1)) + 0.2 * rng.normal(size=1000),
}


@pytest.mark.parametrize("process", PROCESSES)
@pytest.mark.parametrize(("run", "segment"), [(1, None), (10, None), (1, 128)])
def test_the_value_is_that_of_the_whole_record(rng, process, run, segment):
    records = [PROCESSES[process](rng) for _ in range(50)]
    whole = entcli.run("spectral", records, segment=segment)
    found = entcli.run("spectral", [add_gaps(rng, x, 0.05, run) for x in records], segment=segment)
    errors = found["spectral"] - whole["spectral"]
    assert abs(errors.mean()) < 0.02
    assert errors.std() < 0.06
    assert np.mean(found["status"] == "ok") > 0.9


def test_gaps_that_cannot_be_filled_get_a_status(rng):
    tone, noise = np.sin(TIMES / 3) + rng.normal(size=1000), rng.normal(size=1000)
    records = [np.where(TIMES % 5, tone, np.nan), np.where(TIMES < 500, noise, np.nan)]
    assert list(entcli.run("spectral", records)["status"]) == ["gaps", "gaps"]


@pytest.mark.parametrize("segment", [None, 128])
@pytest.mark.parametrize("gaps", [0, 0.05])
def test_the_unit_and_the_run_do_not_matter(rng, segment, gaps):
    values = add_gaps(rng, draw_autoregression(rng, 1000, 0.9), gaps, 1)
    lopsided = (values - np.nanmin(values)) / (np.nanmax(values) - np.nanmin(values)) * 2 - 1
    records = [values, values, values * 1e-305, values + 1e6, lopsided * 1.7e308]
    first, again, *others = entcli.run("spectral", records, segment=segment)["spectral"]
    assert again == first
    assert others == pytest.approx([first] * 3)


@pytest.mark.parametrize("huge", [2.0**31, 1e300])
def test_one_huge_value(rng, huge):
    plain = add_gaps(rng, rng.normal(size=1000), 0.05, 1)
    values = np.append(plain[:-1], huge)
    assert entcli.run("spectral", values)["normalised"] == pytest.approx(1, abs=1e-3)
    # No segment reaches the last value.
    with_it, without = entcli.run("spectral", [values, plain], segment=128)["spectral"]
    assert with_it == pytest.approx(without, abs=0.02)


@pytest.mark.parametrize("segment", [None, 16])
def test_a_record_is_measured_alike_among_others(rng, segment):
    rows = [
        add_gaps(rng, draw_autoregression(rng, n, 0.8), 0.05, 2) for n in [60, 60, 60, 200, 200]
    ]
    rows.append(np.where(np.isnan(rows[0]), np.nan, 3.0))
    together = entcli.run("spectral", rows, segment=segment)
    for row, value, status in zip(rows, together["spectral"], together["status"], strict=True):
        alone = entcli.run("spectral", row, segment=segment)
        assert (alone["spectral"][0], alone["status"][0]) == (value, status)


@pytest.mark.parametrize(("correlation", "run"), [(0.9, 1), (0.999, 5000)])
def test_a_long_record_with_gaps(rng, correlation, run):
    values = draw_autoregression(rng, 50_000, correlation)
    found = entcli.run("spectral", [values, add_gaps(rng, values.copy(), 0.1, run)])["spectral"]
    assert found[1] == pytest.approx(found[0], abs=0.01 if run == 1 else 0.3)
