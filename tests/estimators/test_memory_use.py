"""What the estimators of curves ask for is what they need, however many records there are."""

import re
import tracemalloc

import numpy as np
import pytest

import entcli
from entcli import limits
from entcli_plugins.numerics.common import groups
from tests.samples import random_series, random_symbols

LIMIT = 5e7


@pytest.mark.parametrize(
    ("command", "option", "size"),
    [
        ("correlation", "max_lag", 20),
        ("correlation", "max_lag", 2),
        ("mutual-information", "max_lag", 20),
        ("memory", "order", 20),
        ("memory", "order", 2),
        ("correlator", "max_lag", 20),
        ("correlator", "max_lag", 2),
    ],
)
def test_the_size_that_is_offered_fits(monkeypatch, command, option, size):
    record = random_symbols(np.random.default_rng(0), 300_000, size)
    entcli.run(command, record, **{option: 600 // size})
    monkeypatch.setattr(limits, "_find_limit", lambda: LIMIT)
    offers = []
    for records in ([record], [entcli.Symbols(record.values[:200_000], record.alphabet)] * 3):
        with pytest.raises(entcli.UsageError) as refusal:
            entcli.run(command, records, **{option: 200_000})
        offers.append(int(re.search(r"([\d,]+) would fit", str(refusal.value))[1].replace(",", "")))
    assert offers[0] == offers[1]
    tracemalloc.start()
    try:
        # The offer is rounded to two digits.
        entcli.run(command, record, **{option: int(0.95 * offers[0])})
        assert tracemalloc.get_traced_memory()[1] < LIMIT
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("correlation", {"max_lag": 3}),
        ("memory", {"order": 5, "summary": True}),
        ("correlator", {"summary": True}),
        ("variance", {"summary": True}),
        ("block", {}),
    ],
)
def test_groups_change_nothing(monkeypatch, command, options):
    rng = np.random.default_rng(0)
    records = [random_symbols(rng, length, 3, gaps=0.01) for length in (900, 2, 400, 1500)]
    together = entcli.run(command, records, **options)
    monkeypatch.setattr(groups, "_BYTES_A_GROUP", 1)
    np.testing.assert_equal(dict(entcli.run(command, records, **options)), dict(together))


def test_groups_do_not_change_a_pool_of_series(monkeypatch, rng):
    records = [random_series(rng, length, gaps=0.05) + length for length in (50, 1, 400, 70)]
    together = entcli.run("correlation", records, pool=True)
    monkeypatch.setattr(groups, "_BYTES_A_GROUP", 1)
    np.testing.assert_equal(dict(entcli.run("correlation", records, pool=True)), dict(together))
