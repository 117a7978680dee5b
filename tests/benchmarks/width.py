"""Time every mapping and estimator on inputs of many shapes, and list the dearest.

    python -m tests.benchmarks.width [words]

Each job runs at two sizes, a factor of ten apart, in a process of its own that is stopped if it
takes too long. The words choose among the jobs.
"""

import multiprocessing
import sys
import time
from functools import partial

import numpy as np

import entcli
from entcli.plugin.registry import list_installed

SIZES = 200_000, 2_000_000
PATIENCE = 5
NEEDED = {
    "decimate": {"fraction": 0.25},
    "differentiate": {"alpha": 0.3},
    "integrate": {"alpha": 0.3},
    "mask": {"min": -1},
    "memory": {"order": 10},
    "motif": {"words": ["AA", "TT"]},
    "recode": {"rule": "AG=0,CT=1"},
    "window": {"size": 10},
}


def symbols(rng, length, size=4, record=None, gaps=0.0, period=None):
    codes = np.resize(rng.integers(size, size=period or length), length)
    codes[rng.random(length) < gaps] = entcli.GAP
    alphabet = tuple("ACGT") if size == 4 else tuple(map(str, range(size)))
    codes = codes.astype(entcli.code_type(size))
    return entcli.SymbolBatch.from_lengths(codes, lengths(rng, length, record), alphabet=alphabet)


def series(rng, length, form=lambda x: x, record=None, gaps=0.0):
    values = form(rng.normal(size=length))
    values[rng.random(length) < gaps] = np.nan
    return entcli.SeriesBatch.from_lengths(values, lengths(rng, length, record))


def lengths(rng, total, usual):
    if usual is None:
        return [total]
    each = rng.integers(usual // 2, 3 * usual // 2, total // (usual // 2))
    return each[each.cumsum() <= total]


SHAPES = {
    entcli.SymbolBatch: {
        **{f"{size} symbols": partial(symbols, size=size) for size in (2, 4, 20, 27, 256)},
        "reads": partial(symbols, record=100),
        "proteins": partial(symbols, size=20, record=400),
        "gaps": partial(symbols, gaps=0.01),
        "repeat": partial(symbols, period=171),
        "constant": partial(symbols, period=1),
    },
    entcli.SeriesBatch: {
        "noise": series,
        "walk": partial(series, form=np.cumsum),
        "ties": partial(series, form=lambda x: np.round(20 * x)),
        "short": partial(series, record=100),
        "gaps": partial(series, gaps=0.01),
        "repeat": partial(series, form=lambda x: np.resize(x[:171], len(x))),
        "constant": partial(series, form=np.ones_like),
    },
}


def jobs():
    for entry in list_installed():
        name, command = entry.name, entry.plugin.command
        for kind in command.takes[:1]:
            for shape, make in SHAPES[kind].items():
                yield f"{name}, {shape}", name, make, NEEDED.get(name, {})
        if name in ("apen", "sampen"):
            for m in (1, 3, 5, 10):
                yield f"{name}, noise, m = {m}", name, series, {"m": m}


def time_job(name, make, options, pipe):
    for length in (SIZES[0] // 10, *SIZES):
        data = make(np.random.default_rng(length), length)
        start = time.perf_counter()
        try:
            entcli.run(name, data, **options)
        except entcli.EntcliError:
            return pipe.send(None)
        pipe.send(time.perf_counter() - start)
    return None


def times_of(*job):
    """The seconds at each size, or None for input that the command refuses."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=time_job, args=(*job, theirs))
    process.start()
    times = []
    while len(times) <= len(SIZES) and None not in times:
        times.append(ours.recv() if np.inf not in times and ours.poll(PATIENCE) else np.inf)
    process.kill()
    # The first run only loads the kernels.
    return None if None in times else times[1:]


def main(words):
    rows = [
        (times[1], times[0], title)
        for title, *job in jobs()
        if all(word in title for word in words) and (times := times_of(*job))
    ]
    print("| job | ns a value | growth |\n|---|--:|--:|")
    for large, small, title in sorted(rows, reverse=True):
        print(f"| {title} | {large / SIZES[1] * 1e9:,.0f} | {large / small:.1f}× |")


if __name__ == "__main__":
    main(sys.argv[1:])
