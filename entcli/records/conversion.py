"""The two conversions that need no asking: whole numbers are symbols, and numerals are numbers."""

import re
from typing import Any

import numpy as np

from entcli.compute.kernels import kernel
from entcli.compute.threads import parallel, spans
from entcli.errors import DataError
from entcli.records.batch import Batch, SeriesBatch, SymbolBatch
from entcli.records.record import GAP, Array, Series, code_type

_NUMERAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?")
_NARROW = 2**7


def converted(batch: Batch, wanted: tuple[type[Batch], ...], command: str) -> Batch:
    """The batch as one of the kinds that a command takes."""
    if isinstance(batch, wanted):
        return batch
    layout: dict[str, Any] = {"starts": batch.starts, "stops": batch.stops, "labels": batch.labels}
    if isinstance(batch, SymbolBatch):
        values = Series(_numbers(batch, command)).values
        return SeriesBatch(values=values, pooled=batch.pooled, **layout)
    present = ~np.isnan(batch.values)
    numbers = batch.values[present]
    if (numbers != np.rint(numbers)).any() or (abs(numbers) > 2**53).any():
        raise DataError(
            f"{command} takes symbols, and these are real numbers; "
            f"turn them into symbols first, as in `quantize then {command}`"
        )
    coded, alphabet = code_integers(numbers.astype(np.int64))
    codes = np.full(len(present), GAP, coded.dtype)
    codes[present] = coded
    return SymbolBatch(values=codes, alphabet=alphabet, pooled=batch.pooled, **layout)


def code_integers(integers: Array) -> tuple[Array, tuple[str, ...]]:
    """Codes and alphabet for integers. Small ones that are not negative are their own codes."""
    integers = np.ascontiguousarray(integers, integers.dtype.newbyteorder("="))
    codes = np.empty(len(integers), np.int8)

    def narrow(span: slice) -> int:
        if integers.dtype == np.int64:
            return _narrow(integers[span], codes[span])
        codes[span] = integers[span]
        return _NARROW if integers[span].min() < 0 else int(integers[span].max())

    largest = max(parallel(narrow, spans(len(codes), 1 << 21), "coding"), default=0)
    if largest < _NARROW:
        return codes, tuple(map(str, range(largest + 1)))
    distinct, ranks = np.unique(integers, return_inverse=True)
    return ranks.astype(code_type(len(distinct))), tuple(map(str, distinct.tolist()))


@kernel
def _narrow(integers: Array, codes: Array) -> int:
    """Copy in one pass, since reading int64 is most of the cost, and return the largest."""
    largest = 0
    for index in range(len(integers)):
        codes[index] = integers[index]
        largest = max(largest, _NARROW if integers[index] < 0 else integers[index])
    return largest


def _numbers(batch: SymbolBatch, command: str) -> Array:
    if not all(map(_NUMERAL.fullmatch, batch.alphabet)):
        raise DataError(
            f"{command} takes numbers, and these are symbols; use an estimator of symbols, "
            f"or give them values first, as in `recode AG=0,CT=1 then {command}`"
        )
    return np.array([*map(float, batch.alphabet), np.nan])[batch.values]
