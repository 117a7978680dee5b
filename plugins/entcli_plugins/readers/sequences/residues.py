"""The alphabets of DNA, RNA and protein, and the coding of residues in them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_uppercase, digits, whitespace

import numpy as np

from entcli import GAP, DataError, SymbolBatch, Texts
from entcli_plugins.numerics.symbols.recoding import AMBIGUOUS_NUCLEOTIDES, NUCLEOTIDES
from entcli_plugins.readers.sequences.fastx import Entries

_ALIGNMENT_GAPS = "-.?*~"
_INVALID = GAP - 1
_SAMPLE = 1 << 16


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
            codes, lengths, alphabet=tuple(self.letters), labels=labels
        )
        if codes.min(initial=0) == _INVALID:
            place = int(codes.argmin())
            index = int(batch.stops.searchsorted(place, "right"))
            place -= batch.starts[index]
            letter = entries.bodies[index].translate(None, self._ignored)[place:][:4]
            if letter.startswith(b">"):
                raise DataError(f"a header follows {labels['record'][index]} mid-line; break it")
            raise DataError(
                f"record {labels['record'][index]} has {letter.decode(errors='replace')[0]!r} at "
                f"position {place + 1}, which is not {self.name}; mend it, or name the --alphabet"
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
    parts: Iterable[Entries], alphabet: str | None, soft_mask: bool
) -> Iterator[SymbolBatch]:
    """All the records of a file, in the alphabet that is named or that its first residues tell."""

    def code(entries: Entries) -> SymbolBatch:
        nonlocal alphabet
        alphabet = alphabet or detect_alphabet(_take_sample(entries.bodies))
        return replace(ALPHABETS[alphabet], lower_case_is_gap=soft_mask).code(entries)

    return map(code, parts)


def _take_sample(bodies: Texts) -> bytes:
    ends = zip(bodies.starts[:1000], bodies.stops[:1000], strict=True)
    return b"".join(bodies.content[start:stop][:_SAMPLE].tobytes() for start, stop in ends)


def detect_alphabet(sample: bytes) -> str:
    """The name of the alphabet, by the letters of a sample."""
    sample = sample[:_SAMPLE].upper()
    counts = {letter: sample.count(letter.encode()) for letter in ascii_uppercase}
    total = sum(counts.values())
    if total == counts["N"] and (numerals := set(sample) & set(digits.encode())):
        return "bits" if numerals <= set(b"01") else "digits"
    bases = sum(counts[letter] for letter in NUCLEOTIDES + "NX")
    foreign = total - sum(counts[letter] for letter in NUCLEOTIDES + AMBIGUOUS_NUCLEOTIDES)
    # A stray letter in DNA is an error to report, and no reason to read all of it as protein.
    if bases < (0.9 if foreign else 0.5) * total:
        return "protein"
    return "rna" if counts["U"] > counts["T"] else "dna"
