from collections.abc import Iterator

from entcli import Batch, Guess, Input, source
from entcli_plugins.readers.sequences.options import Alphabet, Bed, Regions
from entcli_plugins.readers.sequences.signatures import FLAT_FILES, detect_format, require_format


def _recognise(file: Input, wants_symbols: bool) -> Guess:
    return Guess.CERTAIN if detect_format(file) in FLAT_FILES else Guess.NO


@source(recognise=_recognise)
def genbank(
    file: Input, region: Regions = None, bed: Bed = None, alphabet: Alphabet = None
) -> Iterator[Batch]:
    """Read DNA or protein from a GenBank, EMBL or UniProt flat file. Needs the extra [bio].

    Example: entcli genbank examples/made_up.gb then block --lengths 1
    """
    from entcli_plugins.readers.sequences.biopython import read_flat_file
    from entcli_plugins.readers.sequences.regions import select_regions
    from entcli_plugins.readers.sequences.residues import code_residues

    entries = read_flat_file(file, require_format(file, FLAT_FILES, "GenBank or EMBL"))
    return select_regions(code_residues(entries, alphabet, soft_mask=False), region, bed)
