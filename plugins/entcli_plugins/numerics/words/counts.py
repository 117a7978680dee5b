"""Word counts, as the number of words that occur once, twice and so on.

That is all an entropy needs, and it stays small however many words there are.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from entcli import Array, SymbolBatch, kernel, progress, require_memory
from entcli_plugins.numerics.symbols.pooled_records import join_with_gaps
from entcli_plugins.numerics.words import word_kernels

MAX_LENGTH = 10**6
_LONG_RECORD = 1 << 18
# The peak memory for a word that fits in a key, and for one that does not.
_BYTES_A_WORD, _BYTES_A_LONG_WORD = 12, 120


@dataclass(frozen=True)
class Spectrum:
    """`words[i]` different words occur `copies[i]` times each in cell `cells[i]`.

    The cells are those of `totals`, flattened: the number of words by sample and length.
    """

    cells: Array
    copies: Array
    words: Array
    totals: Array

    def sum(self, terms: Array | int) -> Array:
        """Add up a term for each different word, by sample and length."""
        sums = np.bincount(self.cells, self.words * terms, self.totals.size)
        return sums.reshape(self.totals.shape).astype(float)

    def spread(self, by_cell: Array) -> Array:
        """A value by sample and length, for each entry."""
        return by_cell.ravel()[self.cells]


def count_words(records: SymbolBatch, lengths: Array) -> Spectrum:
    """The spectrum of each record at each of these rising word lengths."""
    bits = max(len(records.alphabet) - 1, 1).bit_length()
    depth = min(int(lengths[-1]), word_kernels.find_longest_word(bits))
    longest = int(records.lengths.max())
    each = _BYTES_A_LONG_WORD if lengths[-1] > depth else _BYTES_A_WORD
    require_memory(each * longest, longest, "words", "cut the records with `window`")
    repeats = [np.empty((4, 0), np.int64)]
    if lengths[0] <= depth:
        repeats += _count_short_repeats(records, bits, int(lengths[lengths <= depth][-1]))
    if lengths[-1] > depth:
        repeats += _count_long_repeats(records, bits, depth, lengths[lengths > depth])
    samples, word_lengths, copies, words = np.concatenate(repeats, axis=1)
    columns = lengths.searchsorted(word_lengths)
    wanted = lengths[columns] == word_lengths
    cells = (samples * len(lengths) + columns)[wanted]
    totals = np.zeros((len(records), len(lengths)), np.int64)
    _count_places(records.values, records.starts, records.stops, lengths, totals)
    return _add_singles(Spectrum(cells, copies[wanted], words[wanted], totals))


def _add_singles(repeats: Spectrum) -> Spectrum:
    """Add the words that occur once, and put all in one order, however they were counted."""
    singles = (repeats.totals - repeats.sum(repeats.copies)).astype(np.int64).ravel()
    cells = np.flatnonzero(singles)
    stride = int(repeats.copies.max(initial=1)) + 1
    keys = np.r_[cells * stride + 1, repeats.cells * stride + repeats.copies]
    keys, entries = np.unique(keys, return_inverse=True)
    words = np.bincount(entries, np.r_[singles[cells], repeats.words]).astype(np.int64)
    return replace(repeats, cells=keys // stride, copies=keys % stride, words=words)


def _count_short_repeats(records: SymbolBatch, bits: int, depth: int) -> Iterator[Array]:
    for indices, rows in records.split_by_length():
        if len(rows) == 1 and rows.shape[1] > _LONG_RECORD:
            repeats = word_kernels.count_repeats_in_long(rows[0], bits, depth)
        else:
            repeats = word_kernels.count_repeats_in_rows(rows, bits, depth)
        repeats[0] = indices[repeats[0]]
        yield repeats


def _count_long_repeats(
    records: SymbolBatch, bits: int, depth: int, lengths: Array
) -> Iterator[Array]:
    """Words too long for a key. Each is named by a number, and is two shorter words that overlap.

    Only a word whose both parts are repeated can be repeated, so few positions stay in play.
    """
    codes = join_with_gaps(records)
    ends = (records.lengths + 1).cumsum() - 1
    keys = word_kernels.make_keys(codes[np.newaxis], bits, depth)[0]
    places = np.flatnonzero(word_kernels.is_whole(keys, depth))
    keys = keys[places]
    if len(records) > 1:
        keys = np.unique(keys, return_inverse=True)[1] * len(ends) + ends.searchsorted(places)
    names = np.full(len(codes), -1)
    length = depth
    places, copies = _rename(names, places, keys)
    with progress("counting long words", len(lengths)) as task:
        for wanted in lengths.tolist():
            while length < wanted:
                step = min(length, wanted - length)
                firsts, seconds = names[places], names[places + step]
                names[places] = -1
                both = seconds >= 0
                places, copies = _rename(names, places[both], (firsts * len(names) + seconds)[both])
                length += step
            if not len(places):
                return
            # A word is met once for each of its copies.
            keys, met = np.unique(
                ends.searchsorted(places) * len(codes) + copies, return_counts=True
            )
            samples, copies = np.divmod(keys, len(codes))
            yield np.array([samples, np.full(len(keys), length), copies, met // copies])
            task.done += 1


def _rename(names: Array, places: Array, keys: Array) -> tuple[Array, Array]:
    """Name the keys that are repeated. Returns their places, and the copies of the key at each."""
    _, numbers, copies = np.unique(keys, return_inverse=True, return_counts=True)
    repeated = copies[numbers] > 1
    names[places[repeated]] = numbers[repeated]
    return places[repeated], copies[numbers[repeated]]


@kernel
def _count_places(codes: Array, starts: Array, stops: Array, lengths: Array, totals: Array) -> None:
    """The number of words of each length that touch no gap."""
    for record in range(len(starts)):
        start, stop = starts[record], stops[record]
        while start < stop:
            run = _count_before_gap(codes[start:stop])
            for column in range(len(lengths)):
                if lengths[column] > run:
                    break
                totals[record, column] += run - lengths[column] + 1
            start += run + 1


@kernel
def _count_before_gap(codes: Array) -> int:
    run = 0
    # Whole stretches are tested first, since a loop that may stop early is not run in vectors.
    while run + 256 <= len(codes) and codes[run] >= 0:
        stretch, lowest = codes[run:], 0
        for index in range(256):
            lowest |= stretch[index]
        if lowest < 0:
            break
        run += 256
    while run < len(codes) and codes[run] >= 0:
        run += 1
    return run
