import numpy as np
import pytest

from entcli_plugins.numerics.memory import schur


def solve_directly(correlations, order):
    """The predictor's matrices by lag, from the whole block Toeplitz system."""
    k = correlations.shape[1]
    at = [np.eye(k), *correlations[: order - 1], *correlations[: order - 1][::-1].swapaxes(1, 2)]
    blocks = np.array(at)[np.arange(order) - np.arange(order)[:, np.newaxis]]
    matrix = blocks.swapaxes(1, 2).reshape(order * k, -1)
    flat = np.linalg.solve(matrix.T, np.hstack(correlations[:order]).T).T
    return flat.reshape(k, order, k).swapaxes(0, 1)


@pytest.mark.parametrize(("k", "lags"), [(1, 1100), (3, 7), (3, 400), (33, 4), (32, 66)])
def test_each_order_equals_a_direct_solution(k, lags):
    rng = np.random.default_rng(0)
    correlations, weights = rng.normal(size=(2, 1, lags, k, k)) * 0.1 / np.sqrt(k * lags)
    sums, errors = schur.sum_explained(correlations, weights, np.array([lags]))
    for order in 1, 2, lags // 2, lags:
        memory, own = solve_directly(correlations[0], order), correlations[0, :order]
        expected = (memory * own).sum(), (memory * weights[0, :order]).sum()
        assert sums[0, order - 1] == pytest.approx(expected, abs=1e-11)
        left = np.eye(k) - np.einsum("rij,rkj->ik", memory, own)
        np.testing.assert_allclose(errors[0, order - 1], left, atol=1e-11)


@pytest.mark.parametrize("k", [2, 40])
@pytest.mark.parametrize("strength", [1, 1.1])
def test_orders_past_an_exact_copy_are_singular(k, strength):
    correlations = np.zeros((1, 6, k, k))
    correlations[0, 2] = strength * np.eye(k)
    sums, _ = schur.sum_explained(correlations, correlations, np.array([6]))
    assert np.isnan(sums[0, :, 0]).tolist() == [False] * 3 + [True] * 3
