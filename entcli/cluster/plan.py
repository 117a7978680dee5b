"""Cutting a run into tasks.

- A *unit* is a file, or some of what a source generates.
- Its records are measured in *groups*, each of which gives one part of the table.
- A group is cut into *jobs*, by its records, surrogates and sweep.
- A *task* goes through one unit on one worker, and does its *share* of the jobs: every n-th. There
  are several shares only where the units are too few to keep the workers busy.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from entcli.running.measuring import ranges
from entcli.running.pipeline import Pipeline

_UNITS_A_WORKER = 8
_SHARES_A_WORKER = 2
# Every share reads the whole unit, which soon costs more than measuring its records once.
_MOST_PLAIN_SHARES = 16


@dataclass(frozen=True)
class File:
    path: str
    among_others: bool


@dataclass(frozen=True)
class Simulation:
    """Some points of the source's sweep, and perhaps only some replicates of one point."""

    variants: range
    replicates: range | None = None


Unit = File | Simulation


def file_units(paths: Sequence[str]) -> list[Unit]:
    return [File(path, len(paths) > 1) for path in paths]


def simulation_units(pipeline: Pipeline, workers: int) -> list[Unit]:
    variants, wanted = pipeline.first.variants, _UNITS_A_WORKER * workers
    # What chance does to a record depends on how many came before, which no worker could know.
    if pipeline.random_steps:
        return [Simulation(range(len(variants)))]
    # Pooled counts are added in one order, so that they round alike.
    pooled = pipeline.measurement and pipeline.measurement.pooled
    if pooled or len(variants) >= wanted:
        return [Simulation(part) for part in ranges(len(variants), wanted)]
    return [
        Simulation(range(index, index + 1), part if len(part) < count else None)
        for index, count in enumerate(each.options.get("replicates", 1) for each in variants)
        for part in ranges(count, wanted // len(variants))
    ]


def shares_of_each(pipeline: Pipeline, units: int, workers: int) -> int:
    measurement = pipeline.measurement
    if measurement is None or (measurement.pooled and not measurement.null):
        return 1
    shares = max(_SHARES_A_WORKER * workers // units, 1)
    is_repeated = measurement.null or any(step.variants[1:] for step in measurement.steps)
    return shares if is_repeated else min(shares, _MOST_PLAIN_SHARES)
