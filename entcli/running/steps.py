"""A step of a pipeline: a plugin with its options."""

from dataclasses import dataclass
from typing import Any, Self

from entcli.plugin.options import resolve
from entcli.plugin.registry import Plugin
from entcli.records.batch import Batch
from entcli.records.conversion import converted


@dataclass(frozen=True)
class Step:
    plugin: Plugin
    options: dict[str, Any]

    @classmethod
    def of(cls, plugin: Plugin, given: dict[str, Any]) -> Self:
        return cls(plugin, resolve(plugin.name, plugin.command.parameters, given))

    @property
    def name(self) -> str:
        return self.plugin.name

    @property
    def kind(self) -> str:
        return self.plugin.command.kind

    def fitted(self, batch: Batch) -> Batch:
        """The batch as the kind of record that this step takes."""
        return converted(batch, self.plugin.command.takes, self.name)
