import numpy as np
import pytest

import entcli
from entcli import leading_zeros, popcount
from entcli.compute import linker

SCALE = 2


@entcli.kernel
def helper(word):
    return SCALE * popcount(word) + leading_zeros(word)


def total(words, weight) -> float:
    found = 0.0
    for row in words:
        for word in row:
            found += weight * helper(word)
    return found


WORDS = np.array([[0, 1], [7, 2**64 - 1]], np.uint64)
EXPECTED = 0.5 * (64 + 65 + 67 + 128)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ENTCLI_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("ENTCLI_KERNELS", raising=False)
    return tmp_path / "cache"


def fresh_result():
    return entcli.kernel(total)(WORDS, 0.5)


def test_a_second_process_links_the_saved_code(monkeypatch):
    assert fresh_result() == EXPECTED
    monkeypatch.delattr("entcli.compute.compiler.object_code")
    monkeypatch.delattr("entcli.compute.compiler.jitted")
    assert fresh_result() == EXPECTED


def test_a_damaged_cache_heals(cache):
    fresh_result()
    (saved,) = cache.iterdir()
    saved.write_bytes(saved.read_bytes()[:100])
    assert fresh_result() == EXPECTED
    assert saved.stat().st_size > 100


def test_a_cache_that_cannot_be_written(cache):
    cache.write_text("a file is in the way")
    assert fresh_result() == EXPECTED


def test_a_failed_link_falls_back_on_numba(monkeypatch):
    def fail(*_):
        raise RuntimeError("Symbols not found")

    monkeypatch.setattr(linker, "_link", fail)
    assert fresh_result() == EXPECTED


def test_plain_numba_by_request(monkeypatch, cache):
    monkeypatch.setenv("ENTCLI_KERNELS", "numba")
    assert (fresh_result(), cache.exists()) == (EXPECTED, False)


def test_a_change_in_a_helper_changes_the_key(monkeypatch):
    before = list(entcli.kernel(total).fingerprint())
    monkeypatch.setitem(globals(), "SCALE", 3)
    assert list(entcli.kernel(total).fingerprint()) != before


def test_a_strided_array_is_refused():
    with pytest.raises(TypeError, match="contiguous"):
        entcli.kernel(total)(WORDS.T, 0.5)


def test_the_bit_functions_work_outside_kernels_too():
    assert 0.5 * sum(map(helper.function, WORDS.ravel())) == EXPECTED
