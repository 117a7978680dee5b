"""From the words of a command line to a pipeline."""

from dataclasses import replace
from typing import NamedTuple

import typer

from entcli.cli.output import OUTPUT_OPTIONS, Output
from entcli.plugin.options import resolve
from entcli.running.lines import split_line
from entcli.running.pipeline import Pipeline
from entcli.running.settings import Settings
from entcli.running.steps import Step


class CommandLine(NamedTuple):
    """A whole command line, understood."""

    pipeline: Pipeline
    files: list[str]
    settings: Settings
    output: Output


def parse_line(words: list[str], parent: typer.Context) -> CommandLine:
    commands, files, shared, wants_help = split_line(words)
    if wants_help:
        from entcli.cli.help import format_help

        typer.echo(format_help(wants_help, parent))
        raise typer.Exit
    steps = [Step.from_options(plugin, options) for plugin, options in commands]
    given = {key: shared.pop(key) for key in OUTPUT_OPTIONS if key in shared}
    output = Output(**resolve("a run", OUTPUT_OPTIONS, given))
    settings = Settings.from_options(shared)
    pipeline = Pipeline.from_steps(steps, settings, output.wants_records(bool(settings.where)))
    return CommandLine(replace(pipeline, gives_track=output.is_track), files, settings, output)
