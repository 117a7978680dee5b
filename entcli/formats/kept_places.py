"""The places of thinned records in a stream.

Symbols have the label `kept-places=END:BITS`, with a bit for each place from their start to their
end, deflated and in base 64. A series has `END` alone there, and the column `original-index`.
"""

import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import TypeVar

import numpy as np

from entcli.errors import DataError
from entcli.limits import require_memory
from entcli.records.batch import Batch, SeriesBatch, SymbolBatch
from entcli.records.labels import make_column
from entcli.records.places import PLACES, Places, find_span, list_places
from entcli.records.record import Array

COLUMN = "original-index"
Kind = TypeVar("Kind", bound=Batch)


def encode_in_label(batch: SymbolBatch) -> SymbolBatch:
    texts = []
    for kept, start, end in zip(list_places(batch), *find_span(batch), strict=True):
        is_kept = np.zeros(max(end, kept.max(initial=0) + 1) - start, bool)
        is_kept[kept - start] = True
        bits = urlsafe_b64encode(zlib.compress(np.packbits(is_kept).tobytes()))
        texts.append(f"{end}:{bits.decode()}")
    return _set_label(batch, texts)


def decode_label(batch: SymbolBatch) -> SymbolBatch:
    starts = batch.labels.get("start", np.zeros(len(batch), np.int64))
    try:
        places = list(map(_decode, batch.labels[PLACES], starts, batch.lengths))
    except (ValueError, TypeError, zlib.error) as error:
        raise _make_edit_error() from error
    return _set_label(batch, places)


def encode_in_column(batch: SeriesBatch) -> tuple[SeriesBatch, Array]:
    """The records end to end, and the place of each value."""
    batch = batch.separate()
    column = np.concatenate(list(map(_orient, list_places(batch), _list_strands(batch))))
    if len(column) != len(batch.values):
        raise DataError(
            "values were dropped from it and others added, which a pipe cannot record; join "
            "those commands with `then`"
        )
    return _set_label(batch, find_span(batch)[1]), column


def decode_column(batch: SeriesBatch, column: Array) -> SeriesBatch:
    """A row that a filter has removed lies evenly between its neighbours."""
    ends = batch.labels.get(PLACES)
    if ends is None or ends.dtype.kind != "i":
        raise _make_edit_error()
    if len(known := np.flatnonzero(~np.isnan(column))) not in (0, len(column)):
        column = np.interp(np.arange(len(column)), known, column[known])
    records = np.split(np.nan_to_num(column).astype(np.int64), batch.stops[:-1])
    return _set_label(batch, list(map(Places, map(np.sort, records), ends.tolist())))


def _decode(text: object, start: int, length: int) -> Places:
    end, bits = str(text).split(":")
    size = int(end) - start
    require_memory(size, size, "places", "undo the edit")
    packed = zlib.decompressobj().decompress(urlsafe_b64decode(bits), max(size, 0) // 8 + 1)
    kept = np.flatnonzero(np.unpackbits(np.frombuffer(packed, np.uint8)).view(bool))
    if len(kept) < length:
        raise ValueError("fewer places than symbols")
    return Places(kept + start, int(end))


def _list_strands(batch: Batch) -> Array:
    return batch.labels.get("strand", np.full(len(batch), "+"))


def _orient(places: Array, strand: str) -> Array:
    return places[::-1] if strand == "-" else places


def _set_label(batch: Kind, values: object) -> Kind:
    return batch.with_labels(**{PLACES: make_column(values, len(batch))})


def _make_edit_error() -> DataError:
    return DataError(f"its label {PLACES} no longer fits its records; undo the edit")
