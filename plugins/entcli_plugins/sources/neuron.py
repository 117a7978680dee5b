from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np

from entcli import Array, Chance, Option, SeriesBatch, source
from entcli_plugins.numerics.fractional.ornstein_uhlenbeck import simulate_paths
from entcli_plugins.numerics.fractional.paths import Alpha, Points, Process, TimeStep
from entcli_plugins.readers.definitions.formulas import evaluate


@source()
def neuron(
    chance: Chance,
    alpha: Alpha,
    n: Points = 1000,
    dt: TimeStep = 0.01,
    capacitance: Annotated[float, Option("C_m, of the membrane.", min=1e-30)] = 1.0,
    conductance: Annotated[float, Option("g_L, of the leak.", min=0)] = 0.1,
    rest: Annotated[float, Option("V_L, the resting potential.")] = 0.0,
    tau: Annotated[float, Option("The correlation time of the input.", min=1e-12)] = 1.0,
    sigma: Annotated[float, Option("The strength of its noise.", min=0)] = 1.0,
    current: Annotated[float, Option("I, the constant synaptic current.")] = 0.0,
    stimulus: Annotated[str | None, Option("A formula in t that is added to I.")] = None,
    initial: Annotated[float, Option("The voltage at time 0.")] = 0.0,
    initial_current: Annotated[float, Option("The input at time 0.")] = 0.0,
) -> Iterator[SeriesBatch]:
    """The membrane voltage of a fractional neuron with coloured noise.

    D^alpha V = (g_L V_L + η) / C_m, with Caputo's derivative, and tau dη = −(η − I) dt + sigma dB:
    equations (1) and (5) of "On the Entropy of Fractionally Integrated Gauss–Markov Processes".
    The leak is a constant there, with no −g_L V, so the voltage is not drawn back to V_L.

    Example: entcli neuron --alpha 0.7 --stimulus 'sin(t)' --seed 1 then higuchi
    """
    process = Process(alpha, 1 / tau, n, dt)
    drive = _projected(stimulus, process) / tau if stimulus else None

    def voltages() -> Iterator[SeriesBatch]:
        charge = conductance * rest * process.from_level()
        if drive is not None:
            charge += process.force(drive)
        for batch in simulate_paths(process, chance, sigma / tau, current, initial_current):
            values = initial + (batch.values.reshape(-1, n) + charge) / capacitance
            yield replace(batch, values=values.ravel())

    return voltages()


def _projected(formula: str, process: Process) -> Array:
    """The constant and the linear part of the stimulus on each step, by Gauss's two-point rule."""
    # The basis runs in the lag, and so against time.
    lags = process.dt * (0.5 + np.array([[-1], [1]]) / np.sqrt(12))
    near, far = evaluate(formula, "--stimulus", "t", process.time - lags)
    return np.sqrt(process.dt) / 2 * np.array([far + near, far - near])
