import io
import re
from collections.abc import Iterator

from entcli import Batch, DataError, Guess, Input, source
from entcli_plugins.readers.sequences.biopython import read_entries
from entcli_plugins.readers.sequences.regions import Bed, Regions, select_regions
from entcli_plugins.readers.sequences.residues import code_residues


def _recognise(file: Input, wants_symbols: bool) -> Guess:
    return (
        Guess.CERTAIN if any(re.match(r"LOCUS\s\s", line) for line in file.lines[:20]) else Guess.NO
    )


@source(recognise=_recognise)
def genbank(file: Input, region: Regions = None, bed: Bed = None) -> Iterator[Batch]:
    """DNA or protein from GenBank flat files. Needs the extra [bio].

    Example: entcli genbank examples/made_up.gb then block --lengths 1
    """
    if not _recognise(file, True):
        raise DataError("it has no LOCUS line, so it is not GenBank; try `fasta`")
    entries = read_entries(io.StringIO(file.text().replace("\xa0", " "), newline=None), "GenBank")
    return select_regions(code_residues(entries, None, soft_mask=False), region, bed)
