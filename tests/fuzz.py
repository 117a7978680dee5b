"""Fuzz a parser: `python -m tests.fuzz TARGET -max_total_time=180`. Only our errors may come."""

import io
import sys
import warnings
from contextlib import suppress
from functools import partial
from importlib import import_module

import atheris
import numpy as np

# numba cannot compile instrumented bytecode, so the modules with kernels are imported first.
for module in (
    "entcli.records.texts",
    "entcli.formats.spelling",
    "entcli.records.conversion",
    "entcli_plugins.numerics.symbols.frequencies",
    "entcli_plugins.numerics.symbols.recoding",
):
    import_module(module)

with atheris.instrument_imports(include=["entcli", "entcli_plugins"]):
    import entcli
    from entcli.formats.input import Input
    from entcli.formats.streams import format_stream
    from entcli.plugin.registry import load
    from entcli.running.resampling.null import NullModel
    from entcli.running.steps import Step
    from entcli_plugins.readers.definitions.formulas import evaluate
    from entcli_plugins.readers.sequences.regions import parse_regions

    STEPS = {name: Step.from_options(load(name), {}) for name in ("fasta", "numbers", "text")}
    PARAMETERS = [
        load(command).command.parameters[name]
        for command, name in [
            ("apen", "m"),
            ("apen", "r"),
            ("block", "lengths"),
            ("window", "size"),
        ]
    ]
    load("recode")

STARTS = {
    "streams": [
        b">a entcli=1 alphabet=01 start=",
        b">a entcli=1 tokens=to,be\n",
        b">a entcli=1 alphabet=",
        b"record\tindex\tvalue\na\t0\t1\n",
        b"record\tm\tindex\ttime\tbeats\tvalue\na\t2\t0\t0.5\tN\t1\na\t2\t",
    ],
    "fasta": [b"", b">a\nAC", b"@a\nAC\n+\n"],
    "numbers": [b"", b"time,x\n0,1\n", b"1;0,5\n", b"id beat x\n"],
    "text": [b""],
}


def read(target, data):
    start = STARTS[target][data[0] % len(STARTS[target])]
    file = Input(io.BytesIO(start + data[1:]), "fuzz")
    for name in STEPS:
        STEPS[name].plugin.hook.entcli_recognise(file=file, wants_symbols=True)
    if target == "streams" and not entcli.is_stream(file):
        return
    for batch in entcli.read_stream(file) if target == "streams" else STEPS[target].read(file):
        if batch.lengths.sum() < 10_000:
            b"".join(format_stream([batch.with_labels(record="x")]))


def options(data):
    """Counts, ranges, durations and regions."""
    text = data[1:].decode(errors="ignore")
    if data[0] % 8 == 7:
        parse_regions(text.split(","))
    elif data[0] % 8 == 6:
        NullModel(f"shuffle {text}", 9, [])
    else:
        PARAMETERS[data[0] % len(PARAMETERS)].convert(text, sweeps=True)


def rules(data):
    """Rules of `recode`, and formulas."""
    text = data[1:].decode(errors="ignore")
    if data[0] % 2:
        evaluate(text, "--memory", "r", np.arange(1.0, 4))
    else:
        entcli.run("recode", entcli.Symbols([0, 1, 2, 3, -1], tuple("ACGT")), rule=text)


def attempt(parser, data):
    with suppress(entcli.EntcliError):
        parser(data or b"\0")


TARGETS = {name: partial(read, name) for name in STARTS} | {"options": options, "rules": rules}
warnings.simplefilter("error")
atheris.Setup(sys.argv[:1] + sys.argv[2:], partial(attempt, TARGETS[sys.argv[1]]))
atheris.Fuzz()
