"""Records from what a Python caller has at hand."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from entcli.errors import DataError
from entcli.records.batch import Batch, SeriesBatch, SymbolBatch, gather_batches
from entcli.records.conversion import code_integers
from entcli.records.record import Record, Series, Symbols
from entcli.records.sequence import Records


def convert_to_batches(data: Any, integers_are_symbols: bool) -> Iterator[Batch]:
    """Batches for records, an array, the columns of a matrix or data frame, or a list of these."""
    if type(data) is np.ndarray and data.ndim == 1 and data.dtype.kind == "f" and len(data):
        # The commonest case, and often in a loop over short series.
        return iter([SeriesBatch.from_lengths(Series(data).values, [len(data)])])
    return gather_batches(_convert_items(data, integers_are_symbols))


def code_bits(data: Any) -> list[Batch] | None:
    """Symbols for a list of integer arrays that hold only 0 and 1: floats would take far longer."""
    if not isinstance(data, list | tuple) or not all(map(_starts_with_bits, data)):
        return None
    batches = list(convert_to_batches(data, integers_are_symbols=True))
    return batches if all({*getattr(x, "alphabet", ())} <= {"0", "1"} for x in batches) else None


def _starts_with_bits(item: Any) -> bool:
    return type(item) is np.ndarray and item.dtype.kind in "biu" and not (item[:64] >> 1).any()


def _convert_items(data: Any, integers_are_symbols: bool) -> Iterator[Record | Batch]:
    if isinstance(data, Symbols | Series | Batch):
        yield data
    elif isinstance(data, Records):
        yield from data.batches
    elif hasattr(data, "columns") or isinstance(data, dict):
        columns = {str(name): data[name] for name in getattr(data, "columns", data)}
        # As in a file, columns of labels are left out where there are numbers.
        numeric = {name: x for name, x in columns.items() if np.asarray(x).dtype.kind in "biuf"}
        for name, column in (numeric or columns).items():
            yield _name_record(_convert_array(column, integers_are_symbols), name)
    elif isinstance(data, list | tuple) and data and _is_sequence(data[0]):
        for number, item in enumerate(data, 1):
            for record in _convert_items(item, integers_are_symbols):
                yield _name_record(record, str(number))
    elif np.ndim(data) == 2 and 1 not in np.shape(data):
        for number, column in enumerate(np.transpose(data), 1):
            yield _name_record(_convert_array(column, integers_are_symbols), str(number))
    else:
        yield _convert_array(data, integers_are_symbols)


def _is_sequence(item: Any) -> bool:
    return hasattr(item, "__len__") and not isinstance(item, str)


def _convert_array(data: Any, integers_are_symbols: bool) -> Record | Batch:
    array = np.asarray(memoryview(data) if isinstance(data, bytes) else data)
    if array.dtype == object and not array.ndim:
        raise DataError(
            f"expected an array, a string, a path or records, not {type(data).__name__}"
        )
    if array.ndim not in (1, 2) or not array.size:
        raise DataError(f"expected a row or columns of values, not the shape {array.shape}")
    if hasattr(data, "filled") and hasattr(data, "mask"):
        array = np.where(data.mask, np.nan, array)
    array = array.reshape(-1)
    if array.dtype.kind in "US" or isinstance(array[0], str):
        return Symbols.from_tokens(array.astype(str).tolist())
    if array.dtype.kind in "biu" and integers_are_symbols:
        codes, alphabet = code_integers(array)
        return SymbolBatch.from_lengths(codes, [len(codes)], alphabet=alphabet)
    if array.dtype.kind not in "biufO":
        raise DataError(f"expected real numbers or symbols, not {array.dtype}")
    return Series(array)


def _name_record(item: Record | Batch, name: str) -> Record | Batch:
    if "record" in item.labels:
        return item
    if isinstance(item, Batch):
        return item.with_labels(record=name)
    return replace(item, labels={"record": name} | item.labels)
