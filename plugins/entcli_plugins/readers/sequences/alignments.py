"""Alignments, which Biopython reads once the dialects that it does not know are smoothed out."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any

from entcli import DataError, Input
from entcli_plugins.readers.extras import explain_library_errors
from entcli_plugins.readers.sequences.biopython import get_molecule, import_parser, read_text
from entcli_plugins.readers.sequences.fastx import Entries


def read_alignment(file: Input, format_name: str) -> Iterator[Entries]:
    import_parser()
    text = read_text(file).lstrip().replace("\t", " ")
    with explain_library_errors(format_name):
        records = _READERS[format_name](text)
        if not records:
            raise DataError(f"it is {format_name} but holds no sequences; give the alignment")
        # A name is one word, and MODELLER marks the break in a chain with a slash.
        names = ["_".join(record.id.split()).encode() for record in records]
        residues = [bytes(record.seq).replace(b"/", b"-") for record in records]
        declared = [get_molecule(record) for record in records]
    if len(set(declared)) == 1:
        return iter([Entries.of(names, residues, declared[0])])
    rows = zip(names, residues, declared, strict=True)
    return (Entries.of([name], [body], molecule) for name, body, molecule in rows)


def _parse(text: str, parser_name: str) -> list[Any]:
    return list(import_parser().parse(io.StringIO(text), parser_name))


def _read_clustal(text: str) -> list[Any]:
    """Without the title, which each aligner words anew, and the lines of conservation marks."""
    rows = re.sub(r"(?m)^ .*", "", text.partition("\n")[2])
    # Biopython would wait for a first row for ever.
    return _parse(f"CLUSTAL\n{rows}", "clustal") if rows.strip() else []


def _read_stockholm(text: str) -> list[Any]:
    if not text.rstrip().endswith("//"):
        raise DataError("it is cut short, since it does not end with //; get a complete copy")
    return _parse(re.sub(r"(?m)^#=.*", "", text), "stockholm")


def _read_nexus(text: str) -> list[Any]:
    """Without the blocks of trees and of other programs' commands."""
    parser, record = (import_module(f"Bio.{name}") for name in ("Nexus.Nexus", "SeqRecord"))
    others = r"(?ims)^ *begin +(?!data|characters|taxa)\w+ *;.*?\bend(block)? *;"
    if re.search(r"(?i)datatype *= *continuous", text):
        raise DataError("it holds measurements and no sequences; export them as CSV")
    # The list of states is optional, and may have blanks in it.
    text = re.sub(r'(?i)symbols *= *"[\d ]*"', "", re.sub(others, "", text))
    text = re.sub(r"(?i)datatype *= *standard", r'\g<0> symbols="0123456789"', text)
    nexus = parser.Nexus(io.StringIO(text))
    # Where a taxon has several states, its state is unknown.
    rows = [re.sub(r"[({].*?[)}]", "?", str(row)) for row in (nexus.matrix or {}).values()]
    kind = {"molecule_type": nexus.datatype}
    return [
        record.SeqRecord(record.Seq(row), name, annotations=kind)
        for name, row in zip(nexus.unaltered_taxlabels if rows else [], rows, strict=True)
    ]


def _read_msf(text: str) -> list[Any]:
    """Without the title and the rulers, which are optional."""
    header, _, blocks = text.partition("\n//")
    # Some programs state a length that is not that of the rows.
    length = max(map(int, re.findall(r" Len: +(\d+)", header)), default=0)
    header = re.sub(r"MSF: *\d+", f" MSF: {length}", header)
    blocks = re.sub(r"(?m)^[ \d]*\d *\n", "", blocks)
    records = _parse(f"PileUp\n{header}\n//\n\n{blocks.strip()}\n", "msf")
    molecule = "protein" if re.search(r"MSF:.*Type: +P", header) else "DNA"
    for record in records:
        record.annotations["molecule_type"] = molecule
    return records


def _read_phylip(text: str) -> list[Any]:
    """Nothing in the file names its dialect, so the one that gives the stated length is taken."""
    first, _, rest = text.partition("\n")
    count, length = map(int, first.split()[:2])
    rest = re.sub(r"^( *\n)+", "", rest)
    for dialect in ("phylip-sequential", "phylip-relaxed", "phylip"):
        with suppress(ValueError):
            records = _parse(f"{count} {length}\n{rest}", dialect)
            if records and all(record.id and len(record) == length for record in records):
                return records
    return _parse(_unwrap_phylip(rest.split(), count, length), "phylip-relaxed")


def _unwrap_phylip(words: list[str], count: int, length: int) -> str:
    """Long names, each with all its residues on the following lines, as PAML has them."""
    lines, missing = [f"{count} {length}"], 0
    for word in words:
        lines.append(word if missing else f"\n{word} ")
        missing = missing - len(word) if missing else length
    if missing or sum(line.startswith("\n") for line in lines) != count:
        raise ValueError(f"it does not hold {count} sequences of {length}, as its first line says")
    return "".join(lines)


def _read_pir(text: str) -> list[Any]:
    """Without MODELLER's comments."""
    return _parse(re.sub(r"(?m)^[CR];.*\n?", "", text), "pir")


_READERS = {
    "Clustal": _read_clustal,
    "Stockholm": _read_stockholm,
    "Nexus": _read_nexus,
    "MSF": _read_msf,
    "PHYLIP": _read_phylip,
    "PIR": _read_pir,
}
