"""How often surrogate tests reject a true null, and a false one. It prints Markdown tables.

python -m tests.benchmarks.surrogates [WORD...] runs the rows that have every word.
"""

import sys
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.signal import lfilter

import entcli
from entcli.records.batch import gather_batches
from entcli_plugins.mappings.iaaft import iaaft
from entcli_plugins.mappings.phase import phase
from entcli_plugins.mappings.shuffle import shuffle

RECORDS = 400
LENGTHS = [300, 1000, 5000]
# The share of gaps, and the length of their runs.
GAPS = [(0, 1), (0.05, 10), (0.1, 1)]
MEASURES = {
    "sampen": ("sampen", {}),
    "permutation": ("permutation", {}),
    "alpha": ("dfa", {"summary": True}),
}
# Of 39 surrogates, p ≤ 0.05 needs all on one side, so most records are settled by the first few.
STAGES = [3, 4, 6, 10, 16]
BLOCK = 16


def draw_autoregression(rng, length, correlation):
    noise = rng.normal(size=length)
    noise[..., 1:] *= np.sqrt(1 - correlation**2)
    return lfilter([1], [1, -correlation], noise)


def draw_blocks(rng, length, correlation):
    return draw_autoregression(rng, (length // BLOCK + 1, BLOCK), correlation).ravel()[:length]


def draw_chain(rng, length, correlation):
    return (rng.integers(2) + (rng.random(length) < (1 - correlation) / 2).cumsum()) % 2.0


def draw_logistic(rng, length, noise):
    """An orbit of the map 4x(1 − x), with noise of this share of its deviation."""
    orbit = [rng.uniform(0.1, 0.9)]
    for _ in range(length - 1):
        orbit.append(4 * orbit[-1] * (1 - orbit[-1]))
    return orbit + noise * np.std(orbit) * rng.normal(size=length)


def add_gaps(rng, values, share, run):
    values = values.copy()
    for start in run * rng.permutation(len(values) // run)[: round(share * len(values) / run)]:
        values[start : start + run] = np.nan
    return values


PROCESSES = {
    "AR": draw_autoregression,
    "exp of AR": lambda *arguments: np.exp(draw_autoregression(*arguments)),
    "cube of AR": lambda *arguments: draw_autoregression(*arguments) ** 3,
    "rounded AR": lambda *arguments: np.rint(5 * draw_autoregression(*arguments)),
    "blocks of AR": draw_blocks,
    "binary chain": draw_chain,
    "logistic": draw_logistic,
}


def apply_mapping(mapping, record, chance, **options):
    """The replicates that this very chance gives."""
    batches = mapping.entcli_map(*gather_batches([record]), options | {"chance": chance}, 0)
    return [each for batch in batches for each in batch]


@dataclass(frozen=True)
class Null:
    mapping: object
    options: dict

    def make_record(self, values):
        if "words" in self.options:
            return entcli.Symbols(np.nan_to_num(values, nan=entcli.GAP).astype(int), ("0", "1"))
        return entcli.Series(values)

    def is_valid(self, values):
        check = self.mapping.null_status
        return not check or check(self.make_record(values)) == "ok"

    def draw(self, values, chance):
        records = apply_mapping(self.mapping, self.make_record(values), chance, **self.options)
        rows = np.array([record.values for record in records], float)
        return np.where(rows == entcli.GAP, np.nan, rows) if "words" in self.options else rows


NULLS = {
    "phase": Null(phase, {}),
    "iaaft": Null(iaaft, {}),
    "shuffle": Null(shuffle, {}),
    f"shuffle --block {BLOCK}": Null(shuffle, {"block": BLOCK}),
    "shuffle --words 2": Null(shuffle, {"words": 2}),
}
TRUE_NULLS = [
    *product(["phase"], ["AR"], [0, 0.9, 0.99]),
    ("phase", "rounded AR", 0.9),
    *product(["iaaft"], ["AR", "exp of AR", "cube of AR"], [0, 0.9, 0.99]),
    ("shuffle", "AR", 0),
    *product([f"shuffle --block {BLOCK}"], ["blocks of AR"], [0, 0.9, 0.99]),
    *product(["shuffle --words 2"], ["binary chain"], [0, 0.9]),
]
FALSE_NULLS = list(product(["phase", "iaaft"], ["logistic"], [0.3, 0.6]))
CELLS = [*product(TRUE_NULLS, LENGTHS, GAPS), *product(FALSE_NULLS, LENGTHS[:1], GAPS)]


def measure(rows):
    batch = entcli.SeriesBatch.from_lengths(rows.ravel(), [rows.shape[1]] * len(rows))
    return np.column_stack(
        [
            entcli.run(command, batch, threads=1, **options)[column]
            for column, (command, options) in MEASURES.items()
        ]
    )


def find_rejections(null, rows, seed):
    """By record and measure: whether there is a p, and whether it is at most 0.05."""
    own = measure(rows)
    has_p = ~np.isnan(own) & np.array([[null.is_valid(row)] for row in rows])
    lowest, highest, made = has_p.copy(), has_p.copy(), 0
    for count in STAGES:
        if not len(unsettled := np.flatnonzero((lowest | highest).any(axis=1))):
            break
        chances = (entcli.Chance(seed, count, (int(index),), made) for index in unsettled)
        surrogates = np.concatenate(list(map(null.draw, rows[unsettled], chances)))
        found = measure(surrogates).reshape(len(unsettled), count, -1)
        values = own[unsettled, np.newaxis]
        differs = ~np.isclose(found, values, rtol=1e-11, atol=0)
        lowest[unsettled] &= (differs & (found > values)).all(axis=1)
        highest[unsettled] &= (differs & (found < values)).all(axis=1)
        made += count
    return has_p, lowest | highest


def run_cell(null, process, parameter, length, gaps, records=RECORDS):
    """For each measure, how many records get a p, and how many are rejected."""
    rng = np.random.default_rng(list(repr((process, parameter, length, gaps)).encode()))
    draw = PROCESSES[process]
    rows = np.array([add_gaps(rng, draw(rng, length, parameter), *gaps) for _ in range(records)])
    has_p, rejected = find_rejections(NULLS[null], rows, int(rng.integers(2**31)))
    return has_p.sum(axis=0), rejected.sum(axis=0)


def main(words):
    print("| null | process | length | gaps | with a p | rejected, of all | of those with a p |")
    print("|---|---|--:|--:|--:|---|---|")
    for (null, process, parameter), length, gaps in CELLS:
        names = f"| `{null}` | {process}({parameter}) | {length} | {gaps[0]:.0%} |"
        if all(word in names for word in words):
            tested, rejected = run_cell(null, process, parameter, length, gaps)
            shares = (rejected / RECORDS, rejected / tested.clip(min=1))
            cells = (" ".join(f"{share:.1%}" for share in each) for each in shares)
            print(names, f"{tested.max() / RECORDS:.1%} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
