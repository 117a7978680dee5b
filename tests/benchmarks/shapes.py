"""Records of many shapes, each made to a given number of values in all."""

from functools import partial

import numpy as np

import entcli


def symbols(rng, length, size=4, record=None, gaps=0.0, period=None):
    codes = np.resize(rng.integers(size, size=period or length), length)
    codes[rng.random(length) < gaps] = entcli.GAP
    alphabet = tuple("ACGT") if size == 4 else tuple(map(str, range(size)))
    codes, each = codes.astype(entcli.code_type(size)), lengths(rng, length, record)
    return name_records(entcli.SymbolBatch.from_lengths(codes, each, alphabet=alphabet))


def series(rng, length, form=lambda x: x, record=None, gaps=0.0):
    values = form(rng.normal(size=length))
    values[rng.random(length) < gaps] = np.nan
    each = lengths(rng, length, record)
    return name_records(entcli.SeriesBatch.from_lengths(values, each))


def lengths(rng, total, record):
    """`record` is the least and the greatest length, or None for one record."""
    if record is None:
        return [total]
    each = rng.integers(*record, total // record[0], endpoint=True)
    return each[each.cumsum() <= total]


def name_records(batch):
    numbers = np.arange(len(batch))
    named = batch.with_labels(record=numbers.astype(str))
    return named.with_labels(entcli.Scope.RECORD, group=numbers % 7)


SHAPES = {
    entcli.SymbolBatch: {
        **{f"{size} symbols": partial(symbols, size=size) for size in (2, 4, 20, 27, 256)},
        "reads": partial(symbols, record=(100, 150)),
        "equal reads": partial(symbols, record=(150, 150)),
        "reads with gaps": partial(symbols, record=(100, 150), gaps=0.01),
        "proteins": partial(symbols, size=20, record=(200, 600)),
        "gaps": partial(symbols, gaps=0.01),
        "repeat": partial(symbols, period=171),
        "constant": partial(symbols, period=1),
    },
    entcli.SeriesBatch: {
        "noise": series,
        "walk": partial(series, form=np.cumsum),
        "ties": partial(series, form=lambda x: np.round(20 * x)),
        "short": partial(series, record=(30, 300)),
        "equal short": partial(series, record=(100, 100)),
        "short with gaps": partial(series, record=(30, 300), gaps=0.01),
        "short walks": partial(series, form=np.cumsum, record=(30, 300)),
        "short ties": partial(series, form=lambda x: np.round(20 * x), record=(30, 300)),
        "gaps": partial(series, gaps=0.01),
        "repeat": partial(series, form=lambda x: np.resize(x[:171], len(x))),
        "constant": partial(series, form=np.ones_like),
    },
}
