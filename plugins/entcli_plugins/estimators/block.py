from typing import Annotated

import numpy as np

from entcli import Array, Columns, Option, SymbolBatch, Tally, estimator, statuses
from entcli_plugins.numerics import axes
from entcli_plugins.numerics.sequences import Sequences
from entcli_plugins.numerics.word_entropy import Correction, word_entropy
from entcli_plugins.numerics.words import MAX_LENGTH, Spectrum, count_words

DEFAULT_LENGTH = 32
# With this many copies a word on average, the plain estimate is low by about 0.04 bit.
COPIES_A_WORD = 20


@estimator(axis="L", units={"block_entropy": "bits", "h_block": "bits"})
def block(
    records: SymbolBatch,
    max_length: Annotated[
        int | None,
        Option(
            "Every row up to this L; by default up to the last that is not undersampled.",
            min=1,
            max=MAX_LENGTH,
        ),
    ] = None,
    lengths: Annotated[
        list[int] | None,
        Option("The rows, as 4 or 1,2,8 or 1:12.", min=1, max=MAX_LENGTH, excludes=("max_length",)),
    ] = None,
    correction: Annotated[Correction, Option("Correction for the finite sample.")] = "none",
    summary: bool = False,
) -> Tally[Sequences]:
    """Entropy of the words of length L, and its gain from L to L + 1.

    `block_entropy` is H(L) = −Σ p log₂ p over the overlapping words, and `h_block` is
    H(L + 1) − H(L), the entropy of a symbol given the L before it. Once the words outnumber what
    the sample can show, `h_block` falls to zero whatever the source: such rows are `undersampled`.

    Example: entcli block examples/lambda_phage.fa --correction grassberger
    """
    asked = np.unique(lengths) if lengths else np.arange(1, max_length + 1) if max_length else None

    def finish(sequences: Sequences) -> Columns:
        samples = sequences.samples()
        steps, counted, spectrum = _counted(samples, asked)
        here = counted.searchsorted(steps)
        entropies = word_entropy(spectrum, correction)
        gains = entropies[:, here + 1] - entropies[:, here]
        undersampled = _undersampled(spectrum)[:, here + 1]
        last_sound = np.maximum(np.logical_and.accumulate(~undersampled, axis=1).sum(axis=1) - 1, 0)
        if summary:
            rows = np.arange(len(samples)), last_sound
        elif asked is None:
            rows = axes.rows_up_to(last_sound, np.arange(len(steps)))
        else:
            rows = axes.same_rows(len(samples), np.arange(len(steps)))
        return {
            "record": rows[0],
            "L": steps[rows[1]],
            "block_entropy": entropies[:, here][rows],
            "h_block": gains[rows],
            "status": statuses(
                (np.isnan(gains[rows]), "too short"), (undersampled[rows], "undersampled")
            ),
        }

    return Tally(Sequences((records,)), finish)


def _counted(samples: SymbolBatch, asked: Array | None) -> tuple[Array, Array, Spectrum]:
    """The values of L, the word lengths that they need, and the spectrum at those."""
    if asked is not None:
        counted = np.union1d(asked, asked + 1)
        return asked, counted, count_words(samples, counted)
    # Start where random symbols would run out, and go further if these are more orderly.
    words = max(samples.lengths.max() / COPIES_A_WORD, 1)
    last = int(np.log(words) / np.log(max(len(samples.alphabet), 2))) + 2
    while True:
        counted = np.arange(1, min(last, DEFAULT_LENGTH) + 2)
        spectrum = count_words(samples, counted)
        if last >= DEFAULT_LENGTH or _undersampled(spectrum)[:, -1].all():
            return counted[:-1], counted, spectrum
        last *= 2


def _undersampled(spectrum: Spectrum) -> Array:
    return COPIES_A_WORD * np.maximum(spectrum.sum(1), 1) > spectrum.totals
