"""From the words of a command line to a pipeline."""

from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import typer

from entcli.cli.output import OUTPUT_OPTIONS, Output
from entcli.errors import UsageError
from entcli.plugin.options import resolve
from entcli.plugin.registry import Plugin, load
from entcli.plugin.reserved import THEN
from entcli.plugin.words import UnknownOption, Words, parse_words
from entcli.running.pipeline import Pipeline
from entcli.running.recognition import list_file_sources
from entcli.running.settings import Settings
from entcli.running.steps import Step


class CommandLine(NamedTuple):
    """A whole command line, understood."""

    pipeline: Pipeline
    files: list[str]
    settings: Settings
    output: Output


def parse_line(words: list[str], parent: typer.Context) -> CommandLine:
    commands = [list(group) for is_then, group in groupby(words, THEN.__eq__) if not is_then]
    if len(commands) != words.count(THEN) + 1:
        raise UsageError(
            f"`{THEN}` needs a command on each side; write a file so named as ./{THEN}"
        )
    steps: list[Step] = []
    files: list[str] = []
    shared: dict[str, Any] = {}
    for name, *arguments in commands:
        plugin = load(name)
        parsed = _parse_words(plugin, arguments)
        if parsed.wants_help:
            from entcli.cli.help import format_help

            typer.echo(format_help(plugin, parent))
            raise typer.Exit
        if parsed.files and (steps or not plugin.command.takes_data):
            advice = "files go to the first command" if steps else "it reads no files"
            raise UsageError(f"{name} was given {parsed.files[0]!r}, but {advice}")
        files += parsed.files
        labels = [*shared.get("label", ()), *parsed.run_options.get("label", ())]
        shared |= parsed.run_options | ({"label": labels} if labels else {})
        steps.append(Step.from_options(plugin, parsed.options))
    given = {key: shared.pop(key) for key in OUTPUT_OPTIONS if key in shared}
    output = Output(**resolve("a run", OUTPUT_OPTIONS, given))
    settings = Settings.from_options(shared)
    pipeline = Pipeline.from_steps(steps, settings, output.wants_records(bool(settings.where)))
    return CommandLine(replace(pipeline, gives_track=output.is_track), files, settings, output)


def _parse_words(plugin: Plugin, arguments: list[str]) -> Words:
    """People often give a source's option to the command that reads the file for them."""
    try:
        return parse_words(plugin, arguments)
    except UnknownOption as error:
        for source in list_file_sources():
            if any(each.flag == error.flag for each in source.command.parameters.values()):
                raise UsageError(
                    f"{error.flag} is an option of {source.name}, not of {plugin.name}; "
                    f"type `entcli {source.name} FILE {error.flag} ... then {plugin.name}`"
                ) from error
        raise
