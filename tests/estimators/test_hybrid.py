import lzma

import numpy as np
import pytest

import entcli
from entcli_plugins.numerics.compression import code_length
from tests.data import real
from tests.samples import random_codes


@entcli.kernel
def both_memories(draws, order, strength, bits) -> float:
    """The XOR of the last two bits, which no pair shows, and a step memory. Gives the log loss."""
    loss = recent = 0.0
    for place in range(order, len(bits)):
        one = (0.7 if bits[place - 1] != bits[place - 2] else 0.3) + strength * recent / order
        bits[place] = draws[place] < one
        loss -= np.log2(one if bits[place] else 1 - one)
        recent += bits[place] - (bits[place - order] if place >= 2 * order else 0.5)
    return loss / (len(bits) - order)


def test_a_source_with_both_kinds_of_memory():
    bits = np.zeros(10**7, np.int8)
    truth = both_memories(np.random.default_rng(0).random(len(bits)), 30, 0.59, bits)
    table = entcli.run("hybrid", bits)
    assert truth - 1e-4 < table["h_hybrid"][0] < truth + 0.005
    assert table["context_gain"][0] > 0.1
    assert table["memory_gain"][0] > 0.004


@pytest.mark.parametrize("size", [2, 4, 27])
def test_never_below_the_truth(rng, size):
    length = int(rng.choice([100, 5000, 60_000]))
    table = entcli.run("hybrid", rng.integers(size, size=length))
    assert table["h_hybrid"][0] > np.log2(size) - 10 / length
    assert table["h_hybrid"][0] < np.log2(size) + 15 * size / length + 0.002


def test_no_prediction_sees_its_own_or_a_later_symbol(rng, monkeypatch):
    def predictions(codes):
        seen = []
        monkeypatch.setattr(
            code_length, "_score", lambda _, *given: seen.append(np.hstack(given[:2]))
        )
        code_length.measure_code_lengths(codes.astype(np.int8), 3, range(5), 50)
        return np.vstack(seen)

    codes = random_codes(rng, 20_000, 3, gaps=0.001)
    copied = np.flatnonzero(rng.random(19_000) < 0.4)
    codes[copied + 20] = codes[copied]
    cut = int(rng.choice(np.flatnonzero(codes[13_000:] >= 0))) + 13_000
    before, after = (
        predictions(codes),
        predictions(np.r_[codes[:cut], rng.integers(3, size=20_000 - cut)]),
    )
    assert abs(before[:cut, 3:]).max() > 0.05
    assert after[: cut + 1] == pytest.approx(before[: cut + 1], abs=1e-5)


def test_probabilities_add_up_to_one(rng):
    given, effects = rng.dirichlet(np.ones(4), 1), rng.normal(size=(1, 4)) / 3
    trust, total = rng.random((16, 3)), 0
    for symbol in range(4):
        losses = np.zeros(2)
        code_length._score(
            np.array([symbol], np.int8), given, effects, np.full(4, 4.0), trust.copy(), losses
        )
        total += 2**-losses
    assert total == pytest.approx([1, 1])


def test_options_and_pooling():
    (bits,) = entcli.run("chain", memory="0.8 * (r == 40)", order=40, n=100_000, seed=1)
    chosen, told = entcli.run("hybrid", bits), entcli.run("hybrid", bits, context=3, order=30)
    assert chosen["order"][0] >= 40
    assert chosen["h_hybrid"][0] == pytest.approx(0.5, abs=0.03)
    assert (told["context"][0], told["h_hybrid"][0]) == (3, pytest.approx(1, abs=0.01))
    for size, expected in ((25, 1), (5000, 0.5)):
        windows = entcli.run("window", bits, size=size)
        pooled = entcli.run("hybrid", windows, pool=True, order=100)
        assert pooled["h_hybrid"][0] == pytest.approx(expected, abs=0.04)


def test_real_genomes():
    ecoli = entcli.run("hybrid", real("ecoli"))
    assert ecoli["h_hybrid"][0] <= min(1.92, ecoli["h_context"][0] - 0.01)
    assert entcli.run("hybrid", real("human_chrX"))["h_hybrid"][0] <= 1.79


def test_it_beats_xz_on_text():
    (text,) = entcli.run("text", real("kjv"))
    packed = lzma.compress(text.values.tobytes(), preset=9 | lzma.PRESET_EXTREME)
    assert entcli.run("hybrid", text)["h_hybrid"][0] < 8 * len(packed) / len(text)
