"""The alphabets of DNA, RNA and protein, and the coding of residues in them."""

from dataclasses import dataclass
from functools import cached_property
from string import ascii_uppercase, digits, whitespace

import numpy as np

from entcli import GAP, DataError, SymbolBatch
from entcli_plugins.numerics.recoding import AMBIGUOUS_NUCLEOTIDES, NUCLEOTIDES
from entcli_plugins.reading.sequences import Entries

_ALIGNMENT_GAPS = "-.?*~"
# GenBank numbers its lines, and people paste them.
_IGNORED = (whitespace + digits).encode()
_INVALID = GAP - 1


@dataclass(frozen=True)
class Residues:
    """An alphabet, and the letters that stand for an unknown member of it."""

    name: str
    letters: str
    unknown: str

    @cached_property
    def _table(self) -> bytes:
        codes = dict.fromkeys(self.unknown + _ALIGNMENT_GAPS, GAP)
        codes |= {letter: code for code, letter in enumerate(self.letters)}
        if len(self.letters) == 4:
            codes["T"] = codes["U"] = 3
        codes |= {letter.lower(): code for letter, code in codes.items()}
        return bytes(codes.get(chr(byte), _INVALID) % 256 for byte in range(256))

    def code(self, entries: Entries) -> SymbolBatch:
        parts = [body.translate(self._table, _IGNORED) for body in entries.bodies]
        codes = np.frombuffer(b"".join(parts), np.int8)
        labels = {"record": np.array(entries.names(), object)}
        batch = SymbolBatch.packed(
            codes, list(map(len, parts)), alphabet=tuple(self.letters), labels=labels
        )
        if codes.min(initial=0) == _INVALID:
            place = int(codes.argmin())
            index = batch.stops.searchsorted(place, "right")
            place -= batch.starts[index]
            letter = entries.bodies[index].translate(None, _IGNORED)[place:][:4]
            raise DataError(
                f"record {labels['record'][index]} has {letter.decode(errors='replace')[0]!r} at "
                f"position {place + 1}, which is not {self.name}; mend it, or name the --alphabet"
            )
        return batch


ALPHABETS = {
    "dna": Residues("DNA", "ACGT", AMBIGUOUS_NUCLEOTIDES),
    "rna": Residues("RNA", "ACGU", AMBIGUOUS_NUCLEOTIDES),
    "protein": Residues("protein", "ACDEFGHIKLMNPQRSTVWY", "BJOUXZ"),
}


def kind_of(sample: bytes) -> str:
    """`dna`, `rna` or `protein`, by the letters of a sample."""
    sample = sample.upper()
    counts = {letter: sample.count(letter.encode()) for letter in ascii_uppercase}
    total = sum(counts.values())
    bases = sum(counts[letter] for letter in NUCLEOTIDES + "NX")
    foreign = total - sum(counts[letter] for letter in NUCLEOTIDES + AMBIGUOUS_NUCLEOTIDES)
    # A stray letter in DNA is an error to report, and no reason to read all of it as protein.
    if bases < (0.9 if foreign else 0.5) * total:
        return "protein"
    return "rna" if counts["U"] > counts["T"] else "dna"
