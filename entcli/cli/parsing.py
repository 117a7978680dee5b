"""From the words of a command line to a pipeline. typer parses each command between `then`s."""

import inspect
import re
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from entcli.cli.app import THEN
from entcli.cli.output import OUTPUT_OPTIONS, Output
from entcli.errors import UsageError
from entcli.plugin.options import REQUIRED, Parameter, resolve
from entcli.plugin.registry import Plugin, load
from entcli.running.pipeline import Pipeline
from entcli.running.recognition import list_file_sources
from entcli.running.settings import RUN_OPTIONS, Settings
from entcli.running.steps import Step

_SHARED = RUN_OPTIONS | OUTPUT_OPTIONS
_FOR_EVERY_KIND = ("label", "threads", "scheduler", "output", "plot", "plot_file")
_METAVARS = {int: "N", float: "X", str: "TEXT"}


@dataclass(frozen=True)
class CommandLine:
    """A whole command line, understood."""

    pipeline: Pipeline
    files: list[str]
    settings: Settings
    output: Output


def parse_line(words: list[str], parent: Any) -> CommandLine:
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
        parsed = _parsed(plugin, arguments, parent)
        given = {key: value for key, value in parsed.items() if value not in (None, (), [])}
        bare = list(given.pop("files", ()))
        for key, parameter in plugin.command.parameters.items():
            if parameter.option.positional and key not in given and bare:
                given[key] = bare.pop(0)
            elif parameter.many and key in given:
                given[key] = ",".join(given[key])
        if bare and (steps or not plugin.command.takes_data):
            advice = "files go to the first command" if steps else "it reads no files"
            raise UsageError(f"{name} was given {bare[0]!r}, but {advice}")
        files += bare
        if "label" in given:
            given["label"] = [*shared.get("label", ()), *given["label"]]
        shared |= {key: given.pop(key) for key in _SHARED if key in given}
        steps.append(Step.of(plugin, given))
    output = {key: shared.pop(key) for key in OUTPUT_OPTIONS if key in shared}
    settings = Settings.of(shared)
    pipeline = Pipeline.of(steps, settings)
    return CommandLine(
        pipeline, files, settings, Output(**resolve("a run", OUTPUT_OPTIONS, output))
    )


def _parsed(plugin: Plugin, arguments: list[str], parent: Any) -> dict[str, Any]:
    command = typer_command(plugin)
    context = command.context_class(command, parent, plugin.name)
    try:
        # Only the words are wanted. Converting them too would have typer import pydantic.
        words, _, _ = command.make_parser(context).parse_args(arguments)
    except typer.TyperException as error:
        flag = getattr(error, "option_name", None)
        for source in list_file_sources() if flag and hasattr(error, "possibilities") else []:
            if any(each.flag == flag for each in source.command.parameters.values()):
                raise UsageError(
                    f"{flag} is an option of {source.name}, not of {plugin.name}; "
                    f"type `entcli {source.name} FILE {flag} ... then {plugin.name}`"
                ) from error
        raise
    if words.pop("help", False):
        typer.echo(context.get_help())
        raise typer.Exit
    return words


class _PluginCommand(TyperCommand):
    usage: list[str]

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return self.usage

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if parameter.name != "files" and (record := parameter.get_help_record(ctx)):
                own = parameter.name not in (*_SHARED, "help")
                sections.setdefault("Options" if own else "Options of the run", []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def typer_command(plugin: Plugin) -> Any:
    """A command that collects the plugin's options as text; `Parameter` then converts them."""
    command = plugin.command
    parameters = command.parameters | _SHARED
    annotations: dict[str, Any] = {"files": Annotated[list[str] | None, typer.Argument()]}
    shown = shown_parameters(plugin)
    for name, parameter in parameters.items():
        annotations[name] = _annotation(parameter, hidden=name not in shown)

    def collect(**_: Any) -> None:
        pass

    collect.__annotations__ = annotations
    collect.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in annotations.items()
        ]
    )
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(plugin.name, cls=_PluginCommand, help=_unwrapped(command.help))(collect)
    built: Any = typer.main.get_command(app)
    bare = [name.upper() for name, each in parameters.items() if each.option.positional]
    built.usage = ["[OPTIONS]", *bare, *["[FILES]..."] * command.takes_data]
    return built


def shown_parameters(plugin: Plugin) -> dict[str, Parameter]:
    """Its own options, and those of the run that concern its kind."""
    concern = _SHARED if plugin.command.kind == "estimator" else _FOR_EVERY_KIND
    return plugin.command.parameters | {name: _SHARED[name] for name in concern}


def flags_of(parameter: Parameter) -> list[str]:
    if parameter.default is True:
        return [f"{parameter.flag}/--no-{parameter.flag.lstrip('-')}"]
    return ["-o", parameter.flag] if parameter.name == "output" else [parameter.flag]


def metavar_of(parameter: Parameter) -> str:
    if parameter.name == "label":
        return "KEY=VALUE"
    return (
        "|".join(parameter.choices) or _METAVARS.get(parameter.type, "")
    ) + ",..." * parameter.many


def _annotation(parameter: Parameter, hidden: bool) -> Any:
    flags, text = flags_of(parameter), parameter.option.help
    if parameter.type is bool:
        return Annotated[bool | None, typer.Option(*flags, help=text, hidden=hidden)]
    if parameter.default is not None:
        default = parameter.default
        text += "  [required]" if default is REQUIRED else f"  [default: {default}]"
    option = typer.Option(
        *flags,
        help=text,
        hidden=hidden,
        metavar=metavar_of(parameter),
    )
    return Annotated[list[str] | None, option] if parameter.many else Annotated[str | None, option]


def _unwrapped(docstring: str) -> str:
    """Mark the paragraphs that hold an example or indented lines, which typer must not fill."""
    paragraphs = docstring.split("\n\n")
    return "\n\n".join(
        f"\b\n{each}" if re.search(r"(?m)^( |Example)", each) else each for each in paragraphs
    )
