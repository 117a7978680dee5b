"""The fractional integral of dY = −mu (Y − beta) dt + sigma dB."""

from collections.abc import Iterator

from entcli import Array, Chance, Generators, SeriesBatch
from entcli_plugins.numerics.fractional.paths import Process


def simulate_paths(
    process: Process, chance: Chance, sigma: float, beta: float, initial: float, spread: float = 0
) -> Iterator[SeriesBatch]:
    """Y starts normal, with mean `initial` and standard deviation `spread`."""
    level = beta * process.from_level() if beta else 0
    decay = process.from_start() if spread or initial != beta else 0

    def simulate(generators: Generators) -> Array:
        values, starts = process.drive(generators)
        values *= sigma
        values += level + (initial - beta + spread * starts) * decay
        return values

    yield from process.replicates(chance, simulate)
