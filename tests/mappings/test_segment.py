import numpy as np
import pytest

import entcli
from entcli import GAP, Symbols
from tests.samples import alphabet


def find_borders(codes, size=4, **options):
    parts = entcli.run("segment", Symbols(codes, alphabet(size)), **options)
    np.testing.assert_array_equal(np.concatenate([part.values for part in parts]), codes)
    return [part.labels["start"] for part in parts][1:]


def make_domain(rng, share, length=10_000):
    return rng.choice(4, length, p=np.array([1 - share, share, share, 1 - share]) / 2)


def make_chains(rng, transitions, length):
    """A row for each matrix of transitions."""
    chains, limits = np.zeros((len(transitions), length + 99), int), transitions.cumsum(axis=2)
    for place, draws in enumerate(rng.random((length + 98, len(chains), 1))):
        chains[:, place + 1] = (limits[range(len(chains)), chains[:, place], :-1] < draws).sum(1)
    return chains[:, 99:]


def sum_entropy(codes):
    counts = np.unique(codes[codes != GAP], return_counts=True)[1]
    return -(counts * np.log(counts / counts.sum())).sum()


def test_a_border_is_where_the_divergence_is_greatest(rng):
    codes = np.r_[make_domain(rng, 0.25, rng.integers(150, 500)), make_domain(rng, 0.7, 300)]
    codes[rng.random(len(codes)) < 0.05] = GAP
    cuts = np.arange(100, len(codes) - 99)
    left = [sum_entropy(codes[:cut]) + sum_entropy(codes[cut:]) for cut in cuts]
    assert find_borders(codes, significance=1e-4) == [cuts[np.argmin(left)]]


@pytest.mark.parametrize("domains", [2, 101])
def test_planted_borders_are_found(domains):
    rng, misses, spare = np.random.default_rng(domains), [], 0
    while len(misses) < 200:
        codes = np.concatenate([make_domain(rng, 0.4 + i % 2 / 10) for i in range(domains)])
        found = np.array(find_borders(codes))
        misses += [abs(found - 10_000 * i).min(initial=9999) for i in range(1, domains)]
        spare += len(found) - (domains - 1)
    assert np.mean(np.array(misses) <= 500) >= 0.95
    assert spare <= 10


def test_an_island_in_a_long_sequence(rng):
    sea = make_domain(rng, 0.4, 400_000)
    codes = np.insert(sea, 200_000, make_domain(rng, 0.5))
    assert find_borders(codes, significance=1e-4) == pytest.approx([200_000, 210_000], abs=1500)


@pytest.mark.parametrize("stay", [0, 0.5, 0.95, None])
def test_one_markov_chain_is_seldom_cut(stay):
    rng = np.random.default_rng(1)
    if stay is None:
        transitions = rng.dirichlet([0.5] * 4, (200, 4))
    else:
        transitions = np.tile(stay * np.eye(4) + (1 - stay) / 4, (200, 1, 1))
    assert np.mean([bool(find_borders(x)) for x in make_chains(rng, transitions, 6000)]) <= 0.05


def test_plain_cases():
    assert find_borders(np.repeat([0, 1], [300, 500])) == [300]
    assert find_borders(np.repeat([0, 1], [30, 50])) == []
    assert find_borders(np.repeat([0, 1], [30, 50]), min_size=10) == [30]
    assert find_borders(np.tile([0, 1, 2], 5000)) == []


def test_coordinates_are_those_of_the_original(cli, saved):
    path = saved(f">c\n{'G' * 50}{'A' * 300}{'C' * 500}\n")
    rows = cli(
        "fasta --region c:51 then reverse-complement then segment then block --lengths 1", path
    )
    assert [(row["start"], row["end"]) for row in rows.rows] == [("350", "850"), ("50", "350")]
