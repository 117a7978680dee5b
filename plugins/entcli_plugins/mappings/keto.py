from entcli import SymbolBatch, mapping
from entcli_plugins.numerics.symbols.recoding import split_nucleotides


@mapping(pointwise=True)
def keto(records: SymbolBatch) -> SymbolBatch:
    """Recode DNA or RNA as 0 for amino bases (A, C) and 1 for keto bases (G, T).

    Example: entcli keto examples/lambda_phage.fa then correlator
    """
    return split_nucleotides(records, zeros="AC")
