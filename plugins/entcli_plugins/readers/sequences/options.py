"""The options that the sources of sequences share."""

from typing import Annotated, Literal

from entcli import Option

Alphabet = Annotated[
    Literal["dna", "rna", "protein"] | None,
    Option("By default what the file declares, or else what its first residues tell."),
]
Regions = Annotated[
    list[str] | None,
    Option("Keep these records or parts, as chr1 or chr1:1-2e6: from 1, both ends included."),
]
Bed = Annotated[
    str | None,
    Option("Keep the regions of this BED file, each on its strand.", excludes=("region",)),
]
SoftMask = Annotated[bool, Option("Take lower-case, soft-masked residues for gaps.")]
