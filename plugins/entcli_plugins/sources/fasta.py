import os
import re
from collections.abc import Iterator
from typing import Annotated, Literal

from entcli import Batch, Guess, Input, Option, is_stream, read_stream, source
from entcli_plugins.readers.sequences.fastx import Entries, read_fasta, read_fastq
from entcli_plugins.readers.sequences.regions import Bed, Regions, SoftMask, select_regions
from entcli_plugins.readers.sequences.residues import code_residues

_USUAL_WIDTHS = (50, 60, 70, 72, 80)
_SEQUENCE_LINE = re.compile(r"[A-Za-z*.-]+|[0-9-]+")
_IUPAC_TEXT = re.compile(r"[ACGTUNRYSWKMBDHV\s-]+", re.IGNORECASE)


def _get_first_lines(file: Input) -> list[str]:
    """Without empty lines and comments."""
    return [line.strip() for line in file.lines if line.strip() and line[0] not in ";#!"]


def _detect_layout(file: Input) -> Literal["fasta", "fastq", "bare"] | None:
    lines = _get_first_lines(file)
    if not lines:
        return None
    if lines[0].startswith("@") and (len(lines) < 3 or any(line[0] == "+" for line in lines)):
        return "fastq"
    if any(line.startswith(">") for line in lines):
        return "fasta"
    text = "".join(lines).upper()
    bases = sum(map(text.count, "ACGTUN-"))
    return (
        "bare"
        if _IUPAC_TEXT.fullmatch(text) and bases >= 0.9 * len("".join(text.split()))
        else None
    )


def _recognise(file: Input, wants_symbols: bool) -> Guess:
    layout = _detect_layout(file)
    if layout != "fasta":
        return Guess.CERTAIN if layout else Guess.NO
    # Prose quotes with > too, but has blanks between its words.
    lines = _get_first_lines(file)
    first = next(index for index, line in enumerate(lines) if line.startswith(">"))
    rest = [line for line in lines[first:] if not line.startswith(">")]
    plain = sum(bool(_SEQUENCE_LINE.fullmatch(x) or _IUPAC_TEXT.fullmatch(x)) for x in rest)
    if first <= 5 and 2 * plain >= len(rest):
        return Guess.CERTAIN
    return Guess.LIKELY if first == 0 else Guess.NO


@source(recognise=_recognise)
def fasta(
    file: Input,
    alphabet: Annotated[
        Literal["dna", "rna", "protein"] | None,
        Option("By default, told from the first residues of the file."),
    ] = None,
    region: Regions = None,
    bed: Bed = None,
    soft_mask: SoftMask = False,
) -> Iterator[Batch]:
    """DNA, RNA or protein from FASTA or FASTQ, a record for each sequence.

    Case is folded. N, the other codes for an uncertain residue, and the dashes of an alignment
    are gaps, which keep their place.

    Example: entcli fasta examples/lambda_phage.fa then block
    """
    if is_stream(file):
        return select_regions(read_stream(file), region, bed)
    return select_regions(
        code_residues(_read_entries(file, bare=bool(alphabet)), alphabet, soft_mask), region, bed
    )


def _read_entries(file: Input, bare: bool) -> Iterator[Entries]:
    layout = _detect_layout(file)
    if layout == "bare" or (layout is None and bare):
        return iter([_read_bare_lines(file)])
    return read_fastq(file) if layout == "fastq" else read_fasta(file)


def _read_bare_lines(file: Input) -> Entries:
    """Lines of one width, and a shorter last one, are a wrapped sequence. Others are one a line."""
    lines = [line for block in file.blocks() for line in block.split(b"\n") if line.strip()]
    widths = [len(line.strip()) for line in lines] or [0]
    is_wrapped = len(set(widths[:-1])) <= 1 and (
        widths[-1] < widths[0] or len(lines) == 1 or widths[-1] == widths[0] in _USUAL_WIDTHS
    )
    if is_wrapped:
        return Entries.of([b"_".join(os.fsencode(file.name).split())], [b"".join(lines)])
    return Entries.of([b"%d" % number for number in range(1, len(lines) + 1)], lines)
