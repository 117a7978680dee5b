"""How time and memory follow the input and the threads, and how fast a pipe is.

python -m tests.benchmarks.scaling [growth] [pipes] [genome]
"""

import sys
import tracemalloc
from functools import partial

import entcli
from tests.benchmarks.inputs import fasta_file, noise, npy_file, random_symbols, shell
from tests.benchmarks.race import best_time

bases = partial(random_symbols, 4)
# A command, its options, its input and the smaller of two sizes.
JOBS = [
    ("apen", {}, noise, 10**6),
    ("sampen", {}, noise, 10**6),
    ("sampen", {"m": 3}, noise, 10**5),
    ("multiscale", {}, noise, 5 * 10**5),
    ("fuzzy", {}, noise, 10**5),
    ("permutation", {"m": 6}, noise, 3 * 10**6),
    ("dfa", {}, noise, 10**6),
    ("integrate", {"alpha": 0.3}, noise, 10**6),
    ("correlator", {"max_lag": 1000}, bases, 10**7),
    ("correlator", {"max_lag": 10**5, "weak": True}, bases, 10**7),
    ("block", {"max_length": 12}, bases, 10**7),
    ("variance", {}, bases, 10**7),
    ("lempel-ziv", {}, bases, 10**6),
    ("hybrid", {}, bases, 10**6),
]


def title(command, options):
    flags = (f" -{'-' * (len(name) > 1)}{name} {value}" for name, value in options.items())
    return f"`{command}{''.join(flags).replace('_', '-').replace(' True', '')}`"


def seconds(command, data, **options):
    return best_time(partial(entcli.run, command, data, **options), patience=0.5)[1]


def peak_bytes(command, data, **options):
    tracemalloc.start()
    entcli.run(command, data, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth():
    print(
        "| job | from | seconds | time at 10 times | memory at 10 times | gain from two threads |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for command, options, make, size in JOBS:
        small, large = (seconds(command, make(n), threads=2, **options) for n in (size, 10 * size))
        alone = seconds(command, make(10 * size), threads=1, **options)
        less, more = (peak_bytes(command, make(n), **options) for n in (size, 10 * size))
        ratios = " | ".join(f"{x:.1f}×" for x in (large / small, more / less, alone / large))
        print(f"| {title(command, options)} | {size:,} | {small:.2g} | {ratios} |", flush=True)


def pipes():
    """Less the time of the same line on a tiny input, which is that of starting up."""
    for unit, line, make, size in [
        (
            "MB of symbols",
            "entcli fasta {} | entcli fasta --region chr0:1-9",
            fasta_file,
            2 * 10**8,
        ),
        ("million numbers", "entcli numbers {} | entcli permutation", npy_file, 10**7),
    ]:
        tiny, whole = (best_time(partial(shell, line.format(make(n))))[1] for n in (800, size))
        rates = size / 1e6 / whole, size / 1e6 / (whole - tiny)
        print(
            "`{}`: {:.3g} {unit} a second, or {:.3g} less start-up".format(line, *rates, unit=unit)
        )


def genome():
    probe = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    for records in (1, 12):
        line = f"entcli correlator --max-lag 1e5 {fasta_file(250 * 10**6, records)} -o /dev/null"
        peak, time = best_time(partial(shell, f"python -c '{probe}' {line}"), patience=0.1)
        print(f"{records} × 250 Mb: {int(peak) * 1024 / 1e9:.2f} GB at the peak, {time:.0f} s")


if __name__ == "__main__":
    for part in (growth, pipes, genome):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
