from entcli import SymbolBatch, mapping
from entcli_plugins.numerics.symbols.recoding import split_nucleotides


@mapping(pointwise=True)
def purine(records: SymbolBatch) -> SymbolBatch:
    """Recode DNA or RNA as 0 for purines (A, G) and 1 for pyrimidines (C, T).

    Example: entcli purine examples/lambda_phage.fa then correlator
    """
    return split_nucleotides(records, zeros="AG")
