import math
from collections.abc import Iterator
from typing import Annotated

from entcli import Chance, Option, SeriesBatch, UsageError, source
from entcli_plugins.numerics.fractional.ornstein_uhlenbeck import simulate_paths
from entcli_plugins.numerics.fractional.paths import Alpha, Points, Process, TimeStep


@source()
def fiou(
    chance: Chance,
    alpha: Alpha,
    n: Points = 1000,
    dt: TimeStep = 0.01,
    mu: Annotated[float, Option("The rate of return to the mean.", min=0, max=1e12)] = 1.0,
    sigma: Annotated[float, Option("The strength of the noise.", min=0, max=1e100)] = 1.0,
    beta: Annotated[float, Option("The mean that Y returns to.", min=-1e100, max=1e100)] = 0.0,
    initial: Annotated[float, Option("Y at time 0.", min=-1e100, max=1e100)] = 0.0,
    stationary: Annotated[
        bool, Option("Draw Y at time 0 from its stationary law.", excludes=("initial",))
    ] = False,
) -> Iterator[SeriesBatch]:
    """The fractionally integrated Ornstein–Uhlenbeck process, with its exact law.

    The Riemann–Liouville integral of order alpha of Y, where dY = −mu (Y − beta) dt + sigma dB.
    From "On the Entropy of Fractionally Integrated Gauss–Markov Processes".

    Example: entcli fiou --alpha 0.1:0.9:0.4 -n 300 --replicates 100 --seed 1 then apen --mean
    """
    process = Process(alpha, mu, n, dt)
    if not stationary:
        return simulate_paths(process, chance, sigma, beta, initial)
    if mu == 0:
        raise UsageError("with --mu 0 there is no stationary law; raise it")
    return simulate_paths(process, chance, sigma, beta, beta, sigma / math.sqrt(2 * mu))
