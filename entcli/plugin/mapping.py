"""Mappings: from records to records."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from entcli.plugin.command import Command, iterate_results
from entcli.plugin.follower import Follower
from entcli.plugin.hooks import implementation
from entcli.records.batch import Batch, gather_batches
from entcli.records.record import Record

Pointwise = bool | Callable[[dict[str, Any]], bool]
Follow = Callable[..., Follower | str]


class Mapping(Command):
    kind = "mapping"

    def __init__(
        self,
        function: Callable[..., Any],
        null_status: Callable[[Any], str] | None,
        keeps: str | None,
        pointwise: Pointwise,
        follow: Follow | None,
    ) -> None:
        super().__init__(function)
        self.null_status, self.keeps = null_status, keeps
        self._pointwise, self.follow = pointwise, follow
        if self.chance and self.takes_batches:
            raise TypeError("a mapping that takes Chance must take one record at a time")

    def is_pointwise(self, options: dict[str, Any]) -> bool:
        return self._pointwise(options) if callable(self._pointwise) else self._pointwise

    @implementation
    def entcli_map(self, batch: Batch, options: dict[str, Any], position: int) -> Iterator[Batch]:
        if self.takes_batches:
            return gather_batches(iterate_results(self.function(batch, **options)))

        def map_each(piece: Batch, first: int) -> Iterator[Record]:
            for number, record in enumerate(piece, position + first):
                own = {self.chance: options[self.chance].child(number)} if self.chance else {}
                for result in iterate_results(self.function(record, **options | own)):
                    yield replace(result, labels=record.labels | result.labels)

        def map_piece(piece: Batch, first: int) -> Iterator[Record] | list[Record]:
            # A lone record may have many large replicates, which are then made as they are needed.
            return (
                map_each(piece, first)
                if len(piece) == 1 and self.chance
                else [*map_each(piece, first)]
            )

        return gather_batches(chain.from_iterable(self.map_pieces(map_piece, batch)))
