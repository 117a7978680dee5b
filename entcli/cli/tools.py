"""The commands that are no plugins. Each imports what it needs only when it runs."""

from pathlib import Path
from typing import Annotated, Literal

import typer

plugins = typer.Typer(rich_markup_mode=None)
Style = Annotated[
    Literal["table", "tsv", "csv", "json"] | None,
    typer.Option("--format", help="By default a table on a terminal, and TSV elsewhere."),
]


def plot(
    files: Annotated[list[str] | None, typer.Argument(metavar="FILES", hidden=True)] = None,
    value: Annotated[
        str | None,
        typer.Option(metavar="TEXT,...", help="The columns to draw together; by default the main."),
    ] = None,
    x: Annotated[
        str | None,
        typer.Option(
            "-x", metavar="TEXT", help="The column or label to draw along; by default the axis."
        ),
    ] = None,
    log: Annotated[
        Literal["x", "y", "xy", "none"] | None,
        typer.Option(help="The log scales; by default those that the estimator declares."),
    ] = None,
    plot_file: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Draw in this .png, .svg or .pdf instead.")
    ] = None,
) -> None:
    """Draw saved tables, or saved series, over one another.

    Their labels tell the lines apart, so give each run its own with --label.

    \b
    Example: entcli correlator examples/lambda_phage.fa | entcli plot --value h
    """
    from entcli.cli.drawing import plot_saved
    from entcli.cli.messages import show_notes
    from entcli.plotting.layout import View

    show_notes()
    plot_saved(files or [], View(value, x, log), plot_file)


@plugins.callback(invoke_without_command=True)
def list_plugins(context: typer.Context, style: Style = None) -> None:
    """List the installed plugins, check them, or start a new one.

    Example: entcli plugins
    """
    if context.invoked_subcommand is None:
        from entcli.cli import listing

        listing.list_plugins(style)


@plugins.command()
def check(
    names: Annotated[list[str] | None, typer.Argument(metavar="NAMES", hidden=True)] = None,
    style: Style = None,
) -> None:
    """Hold plugins to the contract.

    Name packages or commands; by default every package but entcli itself is checked. A command may
    be quoted together with options, and a source with a sample file.

    \b
    Example: entcli plugins check apen 'window --size 50'
    """
    from entcli.cli import listing

    if not listing.check_plugins(names or [], style):
        raise typer.Exit(1)


@plugins.command()
def new(name: Annotated[str, typer.Argument(metavar="NAME", hidden=True)]) -> None:
    """Write a plugin package, entcli-NAME, to start from.

    It has a source, a mapping, two estimators and tests, and installs as it is.
    """
    from entcli.authoring.scaffold import write_package
    from entcli.cli.messages import report

    folder = write_package(name, Path())
    report(f"wrote {folder}; next, `pip install -e './{folder}[test]' && pytest {folder}`", "dim")
