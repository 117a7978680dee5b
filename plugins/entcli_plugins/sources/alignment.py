from collections.abc import Iterator

from entcli import Batch, Guess, Input, source
from entcli_plugins.readers.sequences.options import Alphabet, Bed, Regions
from entcli_plugins.readers.sequences.signatures import ALIGNMENTS, detect_format, require_format


def _recognise(file: Input, wants_symbols: bool) -> Guess:
    return Guess.CERTAIN if detect_format(file) in ALIGNMENTS else Guess.NO


@source(recognise=_recognise)
def alignment(
    file: Input, alphabet: Alphabet = None, region: Regions = None, bed: Bed = None
) -> Iterator[Batch]:
    """Read a Clustal, Stockholm, PHYLIP, Nexus, MSF or PIR alignment. Needs the extra [bio].

    Each sequence is a record. Its dashes are kept as gaps, so positions are the columns of the
    alignment.

    Example: entcli alignment examples/made_up.aln then block --lengths 1
    """
    from entcli_plugins.readers.sequences.alignments import read_alignment
    from entcli_plugins.readers.sequences.regions import select_regions
    from entcli_plugins.readers.sequences.residues import code_residues

    entries = read_alignment(file, require_format(file, ALIGNMENTS, "an alignment"))
    return select_regions(code_residues(entries, alphabet, soft_mask=False), region, bed)
