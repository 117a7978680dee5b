from entcli import SymbolBatch, mapping
from entcli_plugins.numerics.symbols.recoding import split_nucleotides


@mapping(pointwise=True)
def hydrogen_bond(records: SymbolBatch) -> SymbolBatch:
    """Recode DNA or RNA as 0 for weak bases (A, T) and 1 for strong ones (C, G).

    Example: entcli hydrogen-bond examples/lambda_phage.fa then correlator
    """
    return split_nucleotides(records, zeros="AT")
