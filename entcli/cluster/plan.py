"""Cutting a run into tasks.

A unit is a file, or some of what a source generates. Where there are too few units to keep the
workers busy, several tasks go through the same one, and each measures its share of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from entcli.running.measuring import ranges
from entcli.running.pipeline import Pipeline

_UNITS_A_WORKER = 8
_SHARES_A_WORKER = 2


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
    return max(_SHARES_A_WORKER * workers // units, 1)
