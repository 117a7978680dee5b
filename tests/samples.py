"""Random inputs with the features that break counting: gaps, ties, repeats and odd sizes."""

import numpy as np

from entcli import GAP, SymbolBatch, Symbols


def alphabet(size):
    return tuple(map(str, range(size)))


def random_codes(rng, length, size, gaps=0.0):
    """Uneven frequencies, a copied stretch, and gaps both single and in a run."""
    codes = rng.choice(size, length, p=rng.dirichlet(np.full(size, 3)))
    codes[length - length // 4 :] = codes[: length // 4]
    if gaps:
        codes[rng.random(length) < gaps] = GAP
        codes[length // 2 : length // 2 + length // 20] = GAP
    return codes


def random_symbols(rng, length, size, gaps=0.0):
    return Symbols(random_codes(rng, length, size, gaps), alphabet(size))


def batch_of(records, pooled=False):
    values = np.concatenate([record.values for record in records])
    lengths = list(map(len, records))
    return SymbolBatch.from_lengths(values, lengths, alphabet=records[0].alphabet, pooled=pooled)


def random_series(rng, length, ties=False, gaps=0.0):
    values = rng.normal(size=length)
    values = values.cumsum() / 5 if rng.random() < 0.5 else values
    values = values.round(1) if ties else values
    values[rng.random(length) < gaps] = np.nan
    return values


def spelled(record):
    return "".join("-" if code == GAP else record.alphabet[code] for code in record.values)


def assert_as_in_shell(table, outcome):
    """A table from Python has the cells that a command line printed."""
    assert list(table) == list(outcome.rows[0])
    for name, values in table.items():
        cells = outcome.column(name)
        if values.dtype == object:
            assert values.tolist() == cells
        else:
            np.testing.assert_equal(values, [float(x.replace("NA", "nan")) for x in cells])
