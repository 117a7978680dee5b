"""Choosing a source for an input when the user has named none."""

import shlex
from contextlib import suppress

from entcli.compute.progress import note
from entcli.errors import DataError, EntcliError
from entcli.formats.access import STANDARD_INPUT
from entcli.formats.input import Input
from entcli.plugin.hooks import Guess
from entcli.plugin.registry import Plugin, list_installed
from entcli.records.batch import SeriesBatch
from entcli.running.steps import Step


def recognise(file: Input, path: str, following: Step) -> Step:
    """The source that is surest of this input, given the step that will take its records."""
    wants_symbols = SeriesBatch not in following.plugin.command.takes
    guesses = {
        source: _guess(source, file, wants_symbols)
        for source in list_file_sources(recognising=True)
    }
    best = max(guesses.values(), default=Guess.NO)
    surest = [source for source, guess in guesses.items() if guess == best]
    if best > Guess.POSSIBLE and len(surest) == 1:
        return Step.from_options(surest[0], {})
    argument = "" if path == STANDARD_INPUT else f" {shlex.quote(path)}"
    commands = [f"`entcli {source.name}{argument} then {following.name}`" for source in surest]
    raise DataError(f"cannot tell what it holds; type {' or '.join(commands)}")


def _guess(source: Plugin, file: Input, wants_symbols: bool) -> Guess:
    try:
        return Guess(source.hook.entcli_recognise(file=file, wants_symbols=wants_symbols))
    except Exception as error:
        note(f"the plugin {source.name} failed to judge the input, and is passed over ({error!r})")
        return Guess.NO


def list_file_sources(recognising: bool = False) -> list[Plugin]:
    sources = []
    for entry in list_installed():
        if entry.kind == "source" and (not recognising or entry.may_recognise()):
            # A broken plugin is reported when it is named, and stops nothing else.
            with suppress(EntcliError):
                sources.append(entry.plugin)
    return [source for source in sources if source.command.reads_files]
