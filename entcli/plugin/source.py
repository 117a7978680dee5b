"""Sources: from files or parameters to records."""

from collections.abc import Callable, Iterator
from typing import Any

from entcli.formats.input import Input
from entcli.plugin.command import Command, iterate_results
from entcli.plugin.hooks import Guess, implementation
from entcli.records.batch import Batch, gather_batches

Recogniser = Callable[[Input, bool], Guess]
Acceptor = Callable[[Any], bool]


class Source(Command):
    kind = "source"

    def __init__(
        self,
        function: Callable[..., Any],
        recognise: Recogniser | None,
        accepts: Acceptor | None,
    ) -> None:
        super().__init__(function)
        self.recognise, self.accepts = recognise, accepts

    @implementation
    def entcli_recognise(self, file: Input, wants_symbols: bool) -> Guess:
        return self.recognise(file, wants_symbols) if self.recognise else Guess.NO

    @implementation
    def entcli_accepts(self, data: Any) -> bool:
        return bool(self.accepts and self.accepts(data))

    @implementation
    def entcli_read(self, file: Input | None, options: dict[str, Any]) -> Iterator[Batch]:
        given = self.function(file, **options) if file else self.function(**options)
        return gather_batches(iterate_results(given))
