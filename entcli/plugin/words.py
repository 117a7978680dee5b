"""A command and its options in one string, as `--null` takes it."""

import shlex
from typing import Any

from entcli.errors import UsageError
from entcli.plugin.registry import load


def split_command(line: str, ignore_unknown: bool = False) -> tuple[str, dict[str, Any], list[str]]:
    """The command's name, its options, and the words that belong to no option."""
    try:
        name, *words = shlex.split(line)
    except ValueError:
        raise UsageError(f"{line!r} is no command with its options; mind the quotes") from None
    parameters = load(name).command.parameters.values()
    by_flag = {each.flag: each for each in parameters}
    options: dict[str, Any] = {}
    bare = []
    while words:
        flag, equals, value = (word := words.pop(0)).partition("=")
        parameter = by_flag.get(flag)
        if not word.startswith("-"):
            bare.append(word)
        elif parameter and parameter.type is bool:
            options[parameter.name] = True
        elif parameter and (equals or words):
            options[parameter.name] = value if equals else words.pop(0)
        elif not ignore_unknown:
            raise UsageError(f"in {line!r}, {flag} is no option of {name}, or lacks its value")
    for parameter in parameters:
        if parameter.option.positional and parameter.name not in options and bare:
            options[parameter.name] = bare.pop(0)
    return name, options, bare
