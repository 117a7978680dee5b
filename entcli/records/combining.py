"""Records from different batches, brought into one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from entcli.errors import DataError
from entcli.records.batch import Batch, SeriesBatch, SymbolBatch
from entcli.records.record import ALIGNED, GAP, code_type, dictionary_order

_DNA, _RNA = tuple("ACGT"), tuple("ACGU")


def concatenate_batches(batches: Sequence[Batch]) -> Batch:
    """All their records, over one alphabet, and with the labels that all of them have."""
    if len(batches) == 1:
        return batches[0]
    if len(set(map(type, batches))) > 1:
        raise DataError("symbols cannot be paired with a series; `quantize` the series first")
    parts = [batch.trim() for batch in batches]
    if isinstance(parts[0], SymbolBatch):
        alphabet = unite_alphabets(getattr(part, "alphabet", ()) for part in parts)
        parts = [extend_alphabet(part, alphabet) for part in parts]
    arrays: dict[str, Any] = {}
    for name in ["values", *ALIGNED] if isinstance(parts[0], SeriesBatch) else ["values"]:
        own = [getattr(part, name) for part in parts]
        arrays[name] = None if any(each is None for each in own) else np.concatenate(own)
    offsets = np.cumsum([0, *(len(part.values) for part in parts[:-1])])
    for name in ("starts", "stops"):
        shifted = [getattr(part, name) + x for part, x in zip(parts, offsets, strict=True)]
        arrays[name] = np.concatenate(shifted)
    shared = [name for name in parts[0].labels if all(name in part.labels for part in parts)]
    labels = {name: np.concatenate([part.labels[name] for part in parts]) for name in shared}
    return replace(parts[0], labels=labels, **arrays)


def join_records(batch: Batch) -> Batch:
    """One record, with the labels of the first, in which a gap stands between each and the next."""
    if len(batch) == 1:
        return batch
    gap = GAP if isinstance(batch, SymbolBatch) else np.nan
    values = np.insert(batch.concatenate_values(batch.values), batch.lengths.cumsum()[:-1], gap)
    fields: dict[str, Any] = dict.fromkeys(ALIGNED) if isinstance(batch, SeriesBatch) else {}
    fields |= {"starts": np.zeros(1, np.int64), "stops": np.array([len(values)])}
    return replace(batch.select(slice(1)), values=values, **fields)


def unite_alphabets(alphabets: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    """One that has the symbols of all. Beside DNA, RNA counts as DNA."""
    different = set(alphabets)
    different -= {_RNA} if _DNA in different else set()
    if len(different) == 1:
        return different.pop()
    return tuple(sorted(set().union(*different), key=dictionary_order))


def refuse_bases_among_others(batches: Iterable[Batch]) -> None:
    """Over a wider alphabet DNA would lose its strands, and every distance would change."""
    alphabets = {getattr(batch, "alphabet", ()) for batch in batches}
    if alphabets & {_DNA, _RNA} and set().union(*alphabets) - {*_DNA, *_RNA}:
        raise DataError(
            "DNA or RNA cannot be compared along with protein, text or other symbols; leave "
            "those files out, or read all of them with the same source and options"
        )


def extend_alphabet(batch: Batch, alphabet: tuple[str, ...]) -> Batch:
    """The same records, coded in an alphabet from `unite_alphabets`."""
    if not isinstance(batch, SymbolBatch) or batch.alphabet == alphabet:
        return batch
    codes = {symbol: code for code, symbol in enumerate(alphabet)}
    own = _DNA if batch.alphabet == _RNA and "U" not in codes else batch.alphabet
    table = np.array([*map(codes.__getitem__, own), GAP], code_type(len(alphabet)))
    return replace(batch, values=table[batch.values], alphabet=alphabet)
