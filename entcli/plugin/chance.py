"""Randomness that can be repeated."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np

from entcli.plugin.options import Option, Parameter
from entcli.records.record import Array

Generators = list["np.random.Generator"]

CHANCE_OPTIONS = {
    name: Parameter.from_annotation(name, Annotated[int, option], None)
    for name, option in {
        "seed": Option("Makes the run repeatable; by default one is drawn and shown.", min=0),
        "replicates": Option("This many independent records of each.", min=1, max=10**8),
    }.items()
}


@dataclass(frozen=True)
class Chance:
    """A random generator for each replicate. A command that takes one gets --seed and --replicates.

    It gives a record for each generator in turn. Replicate i is the same however many there are.
    A mapping of a batch gives all the replicates of each record in turn, from `streams`.
    """

    seed: int
    replicates: int = 1
    key: tuple[int, ...] = ()
    # The number of replicates before these, which other workers make.
    first: int = 0
    # Shared with all children, so that the core can tell whether the seed played any part.
    used: set[bool] = field(default_factory=set)
    # For a mapping of a batch, the number of records before these in their file.
    position: int = 0

    def __len__(self) -> int:
        return self.replicates

    def __getitem__(self, replicate: int) -> "np.random.Generator":
        self.used.add(True)
        seeds = np.random.SeedSequence(self.seed, spawn_key=(*self.key, self.first + replicate))
        return np.random.Generator(np.random.PCG64(seeds))

    def __iter__(self) -> "Iterator[np.random.Generator]":
        return map(self.__getitem__, range(self.replicates))

    def generators(self, replicates: slice) -> Generators:
        """Those of some replicates, for a command that makes several at once."""
        return list(map(self.__getitem__, range(self.replicates)[replicates]))

    def child(self, *key: int) -> "Chance":
        """Other generators, independent of these: one child for each record, say."""
        return replace(self, key=(*self.key, *key))

    def streams(self, records: Array, replicates: slice = slice(None)) -> Array:
        """For `draw_bits`, by record and replicate. `records` are indices in a batch.

        Each gives the bits of the generator that a mapping of one record would have had.
        """
        from entcli.plugin.streams import start_streams

        self.used.add(True)
        own = range(self.first, self.first + self.replicates)[replicates]
        return start_streams(self.seed, self.key, self.position + np.asarray(records), own)
