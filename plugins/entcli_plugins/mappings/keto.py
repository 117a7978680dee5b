from entcli import SymbolBatch, mapping
from entcli_plugins.numerics.symbols.recoding import split_nucleotides


@mapping(pointwise=True)
def keto(records: SymbolBatch) -> SymbolBatch:
    """Amino bases (A, C) become 0 and keto bases (G, T) 1.

    Example: entcli keto examples/lambda_phage.fa then correlator
    """
    return split_nucleotides(records, zeros="AC")
