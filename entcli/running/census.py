"""Where a record stands among those of its file. A random mapping's result follows from that."""

from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from entcli.records.batch import Batch
from entcli.records.record import Array


@dataclass
class Census:
    """The number of `files` so far and, for each that was `seen`, its number and its records."""

    files: int = 0
    seen: dict[object, tuple[int, int]] = field(default_factory=dict)

    def places(self, batch: Batch) -> Array:
        """Count these records in. Gives each one's file number and position."""
        files = batch.labels["file"].tolist() if "file" in batch.labels else [None] * len(batch)
        places, first = np.empty((len(batch), 2), np.int64), 0
        for file, run in groupby(files):
            size = len(list(run))
            number, passed = self.seen.get(file, (self.files, 0))
            self.files += file not in self.seen
            self.seen[file] = number, passed + size
            places[first : first + size, 0] = number
            places[first : first + size, 1] = np.arange(passed, passed + size)
            first += size
        return places

    def ahead(self, files: int) -> "Census":
        """What it will be after so many more files, as far as a further new one is concerned."""
        return Census(self.files + files, {} if files else dict(self.seen))

    def bears_out(self, guess: "Census", result: "Census") -> bool:
        """Whether counting on from the guess gave what counting on from this one would have."""
        return guess.files == self.files and all(
            guess.seen.get(file) == self.seen.get(file) for file in result.seen
        )

    def update(self, later: "Census") -> None:
        self.files = later.files
        self.seen |= later.seen
