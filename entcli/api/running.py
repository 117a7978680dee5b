"""Running a plugin from Python."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from entcli.api.arrays import code_bits, convert_to_batches
from entcli.cluster.runner import open_runner
from entcli.compute.threads import use_threads
from entcli.errors import UsageError
from entcli.formats.input import open_literal
from entcli.plugin.pair_estimator import PairEstimator
from entcli.plugin.registry import Plugin, load
from entcli.records.batch import Batch, SeriesBatch, SymbolBatch
from entcli.records.sequence import Records
from entcli.records.table import Table, collect
from entcli.running.pipeline import Pipeline
from entcli.running.reading import errors_naming_file, read_records
from entcli.running.settings import RUN_OPTIONS, Settings
from entcli.running.steps import Step

_FILE_NAME = re.compile(r"[^\s]{0,250}(/[^\s/]+|\w\.[A-Za-z]\w{0,5})")


def run(command: str, data: Any = None, /, **options: Any) -> Any:
    """Run an installed command, with the options it has in the shell (`max_lag` for `--max-lag`).

    `data` is an array, a string of symbols, a path or several, or records. An estimator returns a
    `Table`; a source or a mapping returns its `Records`.

    >>> run("block", "ABABABAB", lengths=[1])["block_entropy"]
    array([1.])
    """
    return run_plugin(load(command), data, options)


def run_plugin(plugin: Plugin, data: Any, options: dict[str, Any]) -> Any:
    shared = (options.keys() & RUN_OPTIONS.keys()) - plugin.command.parameters.keys()
    own = {name: value for name, value in options.items() if name not in shared}
    settings = Settings.from_options({name: options[name] for name in shared})
    pipeline = Pipeline.from_steps([Step.from_options(plugin, own)], settings)
    if (data is None) == plugin.command.takes_data:
        raise UsageError(f"{plugin.name} {'needs' if data is None else 'takes no'} data")
    with use_threads(settings.threads):
        if (paths := _find_paths(data)) or data is None:
            with open_runner(pipeline, settings, paths) as where:
                return _collect(pipeline, where.run_on_files(paths) if paths else where.simulate())
        if settings.scheduler:
            raise UsageError(
                "with a scheduler the workers read the data; save it and give the path"
            )
        return _collect(pipeline, _run_on_objects(pipeline, data))


def run_on_pair(plugin: Plugin, two: list[Any], options: dict[str, Any]) -> Any:
    """An estimator of two records, from the first of these to the second."""
    if all(map(_is_path, two)):
        return run_plugin(plugin, two[0], options | {"against": two[1:]})
    if all(isinstance(each, str) for each in two) and not any(map(_is_path, two)):
        return run_plugin(plugin, two, options | {"pairs": "1:2"})
    takes_symbols = SeriesBatch not in plugin.command.takes
    if SymbolBatch in plugin.command.takes and (bits := code_bits(two)):
        two = bits
    records = [
        x for each in two for batch in convert_to_batches(each, takes_symbols) for x in batch
    ]
    if len(records) != 2:
        raise UsageError(f"{plugin.name} takes two records, or else all the records as one list")
    named = [replace(x, labels={"record": name}) for x, name in zip(records, "xy", strict=True)]
    return run_plugin(plugin, named, options | {"pairs": "x:y"})


def _collect(pipeline: Pipeline, results: Iterator[Any]) -> Table | Records:
    return Records(results) if pipeline.gives_records else collect(results) or Table({})


def _find_paths(data: Any) -> list[str]:
    items = data if isinstance(data, list | tuple) else [data]
    return list(map(os.fspath, items)) if all(map(_is_path, items)) else []


def _run_on_objects(pipeline: Pipeline, data: Any) -> Iterator[Any]:
    command, name = pipeline.first.plugin.command, pipeline.first.name
    if isinstance(data, list | tuple) and data and all(isinstance(item, str) for item in data):
        if set(map(len, data)) == {1}:
            data = "".join(data)
        elif len(set(data)) == len(data) or (len(data) == 2 and isinstance(command, PairEstimator)):
            # Words would repeat, so these are sequences.
            texts = {f"string {number}": text for number, text in enumerate(data, 1)}
            if isinstance(command, PairEstimator):
                return pipeline.run_on_records(_read_strings(pipeline, texts))
            return pipeline.run_on_files(list(texts), opener=lambda name: open_literal(texts[name]))
    if isinstance(data, str):
        return pipeline.run_on_files(["the string"], opener=lambda _: open_literal(data))
    if pipeline.source:
        raise UsageError(f"{name} reads a path or a string, not {type(data).__name__}")
    if isinstance(command, PairEstimator) and SymbolBatch in command.takes:
        data = code_bits(data) or data
    return pipeline.run_on_records(convert_to_batches(data, SeriesBatch not in command.takes))


def _read_strings(pipeline: Pipeline, texts: dict[str, str]) -> Iterator[Batch]:
    """As the records of one input, so that they can be paired."""
    for number, (name, text) in enumerate(texts.items(), 1):
        with errors_naming_file(name, None), open_literal(text) as file:
            for batch in read_records(file, name, None, pipeline.first):
                yield batch.with_labels(record=str(number))


def _is_path(data: Any) -> bool:
    """A string that looks like a path is one, so that a misspelt name is not measured as text."""
    if isinstance(data, str):
        return len(data) < 4096 and bool(os.path.isfile(data) or _FILE_NAME.fullmatch(data))  # noqa: PTH113
    return isinstance(data, os.PathLike)
