"""The alphabets of DNA, RNA and protein, and the coding of residues in them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from string import digits, whitespace

import numpy as np

from entcli import GAP, DataError, SymbolBatch, Texts
from entcli_plugins.numerics.symbols.recoding import AMBIGUOUS_NUCLEOTIDES
from entcli_plugins.readers.sequences.fastx import Entries
from entcli_plugins.readers.sequences.molecules import SAMPLE_SIZE, detect_alphabet, find_hint

_ALIGNMENT_GAPS = "-.?*~"
_INVALID = GAP - 1


@dataclass(frozen=True)
class Residues:
    """An alphabet, and the letters that stand for an unknown member of it."""

    name: str
    letters: str
    unknown: str
    lower_case_is_gap: bool = False

    @property
    def _ignored(self) -> bytes:
        # GenBank numbers its lines, and people paste them.
        return (whitespace + ("" if self.letters.isdigit() else digits)).encode()

    @cached_property
    def _table(self) -> bytes:
        codes = dict.fromkeys(self.unknown + _ALIGNMENT_GAPS, GAP)
        codes |= {letter: code for code, letter in enumerate(self.letters)}
        if len(self.letters) == 4:
            codes["T"] = codes["U"] = 3
        codes |= {
            letter.lower(): GAP if self.lower_case_is_gap else code
            for letter, code in codes.items()
            if letter.isalpha()
        }
        return bytes(codes.get(chr(byte), _INVALID) % 256 for byte in range(256))

    def code(self, entries: Entries) -> SymbolBatch:
        codes, lengths = entries.bodies.translate(self._table, self._ignored)
        labels = {"record": np.array(entries.names(), object)}
        batch = SymbolBatch.from_lengths(
            codes, lengths, alphabet=tuple(self.letters), labels=labels, continues=entries.continues
        )
        if codes.min(initial=0) == _INVALID:
            place = int(codes.argmin())
            index = int(batch.stops.searchsorted(place, "right"))
            place -= batch.starts[index]
            letter = entries.bodies[index].translate(None, self._ignored)[place:][:4]
            if letter.startswith(b">"):
                raise DataError(
                    f"a header follows {labels['record'][index]} mid-line; add a line break"
                )
            raise DataError(
                f"record {labels['record'][index]} has {letter.decode(errors='replace')[0]!r} at "
                f"position {place + 1}, which is not {self.name}; correct it, "
                "or name the --alphabet"
            )
        return batch


ALPHABETS = {
    "dna": Residues("DNA", "ACGT", AMBIGUOUS_NUCLEOTIDES),
    "rna": Residues("RNA", "ACGU", AMBIGUOUS_NUCLEOTIDES),
    "protein": Residues("protein", "ACDEFGHIKLMNPQRSTVWY", "BJOUXZ"),
    "bits": Residues("0 or 1", "01", "N"),
    "digits": Residues("a digit", digits, "N"),
}


def code_residues(
    parts: Iterable[Entries],
    alphabet: str | None,
    soft_mask: bool,
    suffixes: Sequence[str] = (),
    keeps_originals: bool = False,
) -> Iterator[SymbolBatch]:
    """All the records of a file, in the alphabet that is named, or else declared or detected."""
    detected: dict[str | None, str] = {}

    def code(entries: Entries) -> SymbolBatch:
        if not alphabet and entries.declared not in detected:
            hint = find_hint(suffixes, entries.headers[0])
            sample = _take_sample(entries.bodies)
            detected[entries.declared] = detect_alphabet(sample, entries.declared, hint)
        residues = ALPHABETS[alphabet or detected[entries.declared]]
        batch = replace(residues, lower_case_is_gap=soft_mask).code(entries)
        return replace(batch, originals=entries.originals) if keeps_originals else batch

    return map(code, parts)


def _take_sample(bodies: Texts) -> bytes:
    ends = zip(bodies.starts[:1000], bodies.stops[:1000], strict=True)
    return b"".join(bodies.content[start:stop][:SAMPLE_SIZE].tobytes() for start, stop in ends)
