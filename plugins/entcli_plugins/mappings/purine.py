from entcli import SymbolBatch, mapping
from entcli_plugins.numerics.symbols.recoding import split_nucleotides


@mapping(pointwise=True)
def purine(records: SymbolBatch) -> SymbolBatch:
    """Purines (A, G) become 0 and pyrimidines (C, T) 1.

    Example: entcli purine examples/lambda_phage.fa then correlator
    """
    return split_nucleotides(records, zeros="AG")
