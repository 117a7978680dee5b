"""Values that others have published, for inputs that can be computed."""

import numpy as np
import pytest
from scipy.stats import chi2

import entcli
from tests.published_inputs import (
    compute_bits,
    draw_antropy_input,
    draw_entropyhub_input,
    draw_pyentropy_input,
)


@pytest.mark.parametrize(
    ("constant", "length", "m", "expected", "p_value"),
    [
        ("e", 10**6, 10, 0.692647288, 0.700073),
        ("pi", 10**6, 10, 0.692627460, 0.361595),
        ("pi", 100, 2, 0.665393, 0.235301),
    ],
)
def test_nist_sp_800_22(constant, length, m, expected, p_value):
    (apen,) = entcli.run("apen", compute_bits(constant, length), m=m, circular=True)["apen"]
    assert apen == pytest.approx(expected, abs=1e-9 if m > 2 else 1e-6)
    assert chi2.sf(2 * length * (np.log(2) - apen), 2**m) == pytest.approx(p_value, abs=1e-6)


def test_antropy():
    x, sizes = draw_antropy_input(), np.floor(4 * 1.2 ** np.arange(24))
    assert entcli.run("apen", x)["apen"] == pytest.approx([2.076], abs=5e-4)
    assert entcli.run("sampen", x)["sampen"] == pytest.approx([2.192], abs=5e-4)
    alpha = entcli.run("dfa", x, sizes=sizes, summary=True)["alpha"]
    assert alpha == pytest.approx([0.4976], abs=1e-4)


@pytest.mark.parametrize(
    ("delay", "expected"),
    [(1, [2.1789, 2.1757, 2.1819, 2.2209, 2.1756]), (2, [2.1789, 2.1833, 2.1880, 2.1892, 2.1441])],
)
def test_entropyhub(delay, expected):
    table = entcli.run("sampen", draw_entropyhub_input(), m="0:4", delay=delay)
    assert table["sampen"] == pytest.approx(expected, abs=1e-4)


def test_pyentropy():
    x, options = draw_pyentropy_input(), {"max_scale": 4, "m": 3, "r": 0.1}
    expected = [3.178054, 3.178054, 2.890372, 3.401197]
    assert entcli.run("multiscale", x, **options)["sampen"] == pytest.approx(expected)
    index = entcli.run("multiscale", x, summary=True, **options)["complexity_index"]
    assert index == pytest.approx([sum(expected)])
