"""A plugin's options, read from its signature and checked alike for the shell and for Python."""

import inspect
import math
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from decimal import Decimal
from numbers import Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from entcli.counts import parse_number
from entcli.errors import UsageError

REQUIRED = inspect.Parameter.empty
MAX_LIST = 1_000_000

_DURATION = re.compile(r"(.*?[\d.]) ?(ms|s|min|h|d)")
_SECONDS: dict[str, Any] = {"ms": Decimal("0.001"), "s": 1, "min": 60, "h": 3600, "d": 86400}


class Duration(float):
    """A time in seconds. An option with `durations=True` gives one for a value such as `300s`."""


class Sweep(tuple[Any, ...]):
    """Several values for an option that takes one: the command runs at each."""


@dataclass(frozen=True)
class Option:
    """The help and the limits of a command's option.

    It goes in the annotation, as in `m: Annotated[int, Option("Template length.", min=1)] = 2`.

    Attributes:
        help: The text that `--help` shows.
        min: The smallest value that is allowed.
        max: The largest value that is allowed.
        positional: Whether the value may also be given without its flag, before the files.
        excludes: The names of options that cannot be given together with this one.
        durations: Whether a time such as `300s` may replace a count. It arrives as a `Duration`.
        tables: Whether a table from Python may replace a path.
        objects: Whether a collection from Python, such as a list or a data frame, may replace a
            string. It arrives unchanged.
    """

    help: str = ""
    min: float | None = None
    max: float | None = None
    positional: bool = False
    excludes: tuple[str, ...] = ()
    durations: bool = False
    tables: bool = False
    objects: bool = False


@dataclass(frozen=True)
class Parameter:
    """One option of one command."""

    name: str
    type: type
    many: bool
    choices: tuple[str, ...]
    default: Any
    option: Option

    @classmethod
    def from_annotation(cls, name: str, annotation: Any, default: Any) -> "Parameter":
        option = Option()
        if get_origin(annotation) is Annotated:
            annotation, *extras = get_args(annotation)
            option = next((extra for extra in extras if isinstance(extra, Option)), option)
        if get_origin(annotation) in (Union, UnionType):
            annotation = next(kind for kind in get_args(annotation) if kind is not NoneType)
        if many := get_origin(annotation) is list:
            (annotation,) = get_args(annotation)
        choices = get_args(annotation) if get_origin(annotation) is Literal else ()
        kind = str if choices else annotation
        if kind not in (bool, int, float, str):
            raise TypeError(
                f"option {name} must be annotated as bool, int, float, str, a Literal or a list"
            )
        return cls(name, kind, many, choices, default, option)

    @property
    def flag(self) -> str:
        return f"-{self.name}" if len(self.name) == 1 else f"--{self.name.replace('_', '-')}"

    @property
    def flags(self) -> list[str]:
        """All its spellings, as typer declares them."""
        if self.default is True:
            return [f"{self.flag}/--no-{self.flag.lstrip('-')}"]
        return ["-o", self.flag] if self.name == "output" else [self.flag]

    def convert(self, given: Any, sweeps: bool = False) -> Any:
        """The value that the plugin gets, for text from the shell or an object from Python."""
        if self.many:
            return self._convert_several(given)
        if sweeps and self.type in (int, float):
            is_list = re.search("[,:]", given) if isinstance(given, str) else _is_sequence(given)
            if is_list:
                return Sweep(dict.fromkeys(self._convert_several(given)))
        return self._convert_one(given)

    def _convert_several(self, given: Any) -> list[Any]:
        if isinstance(given, str):
            given = given.split(",")
        items = list(given) if _is_sequence(given) else [given]
        if not items:
            raise UsageError(f"{self.flag} needs at least one value")
        return [self._convert_one(value) for item in items for value in self._spread(item)]

    def _spread(self, item: Any) -> list[Any]:
        """The values of `first:last` or `first:last:step`, in decimal arithmetic, ends included."""
        if self.type is str or not isinstance(item, str) or ":" not in item:
            return [item]
        first, last, step, *rest = [*map(self._parse_number, item.split(":")), Decimal(1)]
        lacks_step = not rest and (first != int(first) or last != int(last))
        if len(rest) > 1 or lacks_step or step <= 0 or last < first:
            raise UsageError(f"{self.flag}: write a rising range as first:last:step, not {item!r}")
        if (last - first) / step >= MAX_LIST:
            raise UsageError(f"{self.flag} takes {MAX_LIST:,} values at most; use a longer step")
        return [first + step * index for index in range(int((last - first) / step) + 1)]

    def _convert_one(self, given: Any) -> Any:
        if self.type is bool:
            if given not in (True, False):
                raise UsageError(f"{self.flag} is True or False, not {given!r}")
            return bool(given)
        if self.option.tables and isinstance(given, dict):
            return given
        if self.type is str:
            if _is_sequence(given) and not isinstance(given, str):
                if self.option.objects:
                    return given
                raise UsageError(f"{self.flag} takes one string, not this {type(given).__name__}")
            text = os.fspath(given) if isinstance(given, os.PathLike) else str(given)
            if self.choices and text not in self.choices:
                raise UsageError(f"{self.flag} is one of {', '.join(self.choices)}, not {text!r}")
            return text
        if self.option.durations and (match := _DURATION.fullmatch(str(given))):
            if (
                not 0
                < (seconds := float(self._parse_number(match[1]) * _SECONDS[match[2]]))
                < math.inf
            ):
                raise UsageError(f"{self.flag} must be a positive time, not {given}")
            return Duration(seconds)
        number = self._parse_number(given) if isinstance(given, str) else given
        if not isinstance(number, Real | Decimal) or not math.isfinite(number):
            raise UsageError(f"{self.flag} takes a finite number, not {given!r}")
        value = self.type(number)
        if self.type is int and (value != number or abs(value) >= 2**63):
            raise UsageError(f"{self.flag} takes a whole number below 2^63, not {given}")
        if self.option.min is not None and value < self.option.min:
            raise UsageError(f"{self.flag} must be at least {self.option.min:,}, not {given}")
        if self.option.max is not None and value > self.option.max:
            raise UsageError(f"{self.flag} must be at most {self.option.max:,}, not {given}")
        return value

    def _parse_number(self, text: str) -> Decimal:
        if (number := parse_number(text)) is not None:
            return number
        example = "1000, 1e3 or 1k" if self.type is int else "0.2"
        raise UsageError(f"{self.flag} takes a number such as {example}, not {text!r}")


def _is_sequence(given: Any) -> bool:
    return isinstance(given, Iterable) and getattr(given, "ndim", 1) > 0


def read_parameters(settings: Any) -> dict[str, Parameter]:
    """The options that the annotated fields of a dataclass stand for."""
    return {
        each.name: Parameter.from_annotation(each.name, each.type, each.default)
        for each in fields(settings)
    }


def resolve(
    command: str, parameters: dict[str, Parameter], given: dict[str, Any], sweeps: bool = False
) -> dict[str, Any]:
    """Check and convert the options that were given. None stands for an option not given."""
    options = {}
    for name, value in given.items():
        if name not in parameters:
            known = ", ".join(parameters) or "none"
            raise UsageError(f"{command} has no option {name}; it has {known}")
        if value is not None:
            options[name] = parameters[name].convert(value, sweeps)
    for name, parameter in parameters.items():
        if name not in options:
            if parameter.default is REQUIRED:
                raise UsageError(f"{command} needs {parameter.flag}: {parameter.option.help}")
        elif clash := next((other for other in parameter.option.excludes if other in options), ""):
            raise UsageError(f"give {parameter.flag} or {parameters[clash].flag}, not both")
    return options
