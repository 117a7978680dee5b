"""Time every mapping and estimator on inputs of many shapes, and list the dearest.

    python -m tests.benchmarks.width [--size 1000000] [--route python|shell|pipe] [words]

Each job runs at the size and at a tenth of it, on one thread, in a process of its own that is
stopped if it takes too long. The times are those of the processor, without start-up. The words
choose among the jobs, and one that starts with `^` leaves jobs out.
"""

import argparse
import math
import multiprocessing
import os
import resource
import shlex
import signal
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import entcli
from entcli.formats.streams import format_stream
from entcli.plugin.pair_estimator import PairEstimator
from entcli.plugin.registry import list_installed, load
from tests.benchmarks.inputs import folder, shell
from tests.benchmarks.shapes import SHAPES, name_records

PATIENCE = 30
START_UP = 3000
SURROGATES = 19
NEEDED = {
    "bandpass": {"band": "10:30"},
    "decimate": {"fraction": 0.25},
    "differentiate": {"alpha": 0.3},
    "integrate": {"alpha": 0.3},
    "mask": {"min": -1},
    "memory": {"order": 10},
    "motif": {"words": "AA,TT"},
    "recode": {"rule": "AG=0,CT=1"},
    "window": {"size": 10},
}
# Further options, each tried on every shape.
VARIED = [
    *((name, {"m": m}) for name in ("apen", "sampen") for m in (1, 3, 5, 10)),
    ("decimate", {"random": True}),
    ("mask", {"jump": 0.2}),
    ("shuffle", {"block": 10}),
    ("shuffle", {"words": 2}),
    ("spectral", {"segment": 32}),
    ("spectrum", {"summary": True}),
    ("block", {"lengths": 3, "where": "block_entropy > 4"}),
    ("block", {"max_length": 4, "wide": True}),
    ("block", {"lengths": 3, "pool": True, "by": "group"}),
    ("dfa", {"wide": True}),
    ("permutation", {"mean": True, "by": "group"}),
    *((name, {"ci": 0.95}) for name in ("block", "dfa", "hybrid", "mean", "permutation", "sampen")),
    *(
        (name, {"null": null, "null_count": SURROGATES})
        for name, null in [("lempel-ziv", "shuffle"), ("mean", "phase"), ("mean", "shuffle")]
    ),
    ("cross-correlation", {"null": "shift", "null_count": SURROGATES}),
]


@dataclass(frozen=True)
class Job:
    name: str
    options: dict
    shape: str
    make: Callable

    @property
    def flags(self):
        flags = [f"-{'-' * (len(x) > 1)}{x.replace('_', '-')}" for x in self.options]
        values = ["" if x is True else shlex.quote(str(x)) for x in self.options.values()]
        words = (word for pair in zip(flags, values, strict=True) for word in pair if word)
        # The words of `motif` stand by position.
        return [word for word in words if (self.name, word) != ("motif", "--words")]

    @property
    def title(self):
        return f"`{' '.join([self.name, *self.flags])}`, {self.shape}"

    def prepare(self, size):
        """The input and the options, and the values and the records that they make work of."""
        copies = 1 + self.options.get("null_count", 0)
        data = self.make(np.random.default_rng(size), max(size // copies, START_UP))
        options, records = self.options, len(data)
        if isinstance(load(self.name).command, PairEstimator):
            data = pair_up(data)
            records = math.comb(len(data), 2)
        if self.name == "bandpass":
            data = replace(data, time=np.arange(len(data.values)) / 100)
        if self.name == "regions":
            options = options | {"bed": write_regions(data)}
        return data, options, copies * records * data.lengths.mean(), copies * records


def pair_up(batch):
    """Records of one length, whose pairs hold about as many values as the batch."""
    count = max(math.isqrt(2 * len(batch)), 2)
    length = min(int(batch.lengths.mean()), len(batch.values) // count)
    starts = length * np.arange(count)
    return name_records(replace(batch, starts=starts, stops=starts + length, labels={}))


def write_regions(batch):
    path = Path(folder().name, f"{len(batch.values)}.bed")
    path.write_text(
        "".join(
            f"{name}\t{start}\t{start + 25}\n"
            for name, length in zip(batch.labels["record"], batch.lengths, strict=True)
            for start in range(0, length - 25, 200)
        )
    )
    return str(path)


def list_jobs():
    for name, options in [*((entry.name, {}) for entry in list_installed()), *VARIED]:
        for kind in load(name).command.takes:
            for shape, make in SHAPES[kind].items():
                shown = f"series, {shape}" if kind is entcli.SeriesBatch else shape
                yield Job(name, NEEDED.get(name, {}) | options, shown, make)


def count_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (0, resource.RUSAGE_CHILDREN))


def time_job(job, size, route):
    """The seconds, and the values and records that were done in them."""
    data, options, values, records = job.prepare(size)
    path, command = Path(folder().name, "input"), [job.name, *replace(job, options=options).flags]
    if route != "python":
        path.write_bytes(b"".join(format_stream([data])))
    start = count_seconds()
    if route == "python":
        entcli.run(job.name, data, threads=1, **options)
    else:
        given = f"<(cat {path})" if route == "pipe" else path
        words = [*command, f"< {given}" if route == "pipe" else str(given)]
        shell(f"entcli {' '.join(words)} --threads 1 2>&1 > /dev/null || true")
    return count_seconds() - start, values, records


def send_costs(job, size, route, pipe):
    """The nanoseconds a value, the microseconds a record, and the growth; None if it is refused."""
    os.setsid()
    try:
        # The first run only loads the kernels.
        time_job(job, size // 10, "python")
        start_up = 0 if route == "python" else min(time_job(job, START_UP, route)[0] for _ in "12")
        (small, *_), (large, values, records) = (
            time_job(job, n, route) for n in (size // 10, size)
        )
    except entcli.EntcliError:
        return pipe.send(None)
    small, large = (max(each - start_up, 1e-6) for each in (small, large))
    return pipe.send((large / values * 1e9, large / records * 1e6, large / small))


def find_costs(*job):
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=send_costs, args=(*job, theirs))
    process.start()
    theirs.close()
    if ours.poll(PATIENCE):
        return ours.recv()
    os.killpg(process.pid, signal.SIGKILL)
    return (math.inf,) * 3


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--size", type=int, default=10**6)
    parser.add_argument("--route", choices=["python", "shell", "pipe"], default="python")
    given = parser.parse_args()
    # Made here, so that it outlasts the jobs' processes and is then removed.
    folder()
    rows = [
        (*costs, job.title)
        for job in list_jobs()
        if all((word.lstrip("^") in job.title) != word.startswith("^") for word in given.words)
        and (costs := find_costs(job, given.size, given.route))
    ]
    print("| job | ns a value | µs a record | growth |\n|---|--:|--:|--:|")
    for value, record, growth, title in sorted(rows, reverse=True):
        print(f"| {title} | {value:,.0f} | {record:,.1f} | {growth:.1f}× |")


if __name__ == "__main__":
    main()
