from entcli import SymbolBatch, mapping
from entcli_plugins.numerics.symbols.recoding import split_nucleotides


@mapping(pointwise=True)
def hydrogen_bond(records: SymbolBatch) -> SymbolBatch:
    """Weak bases (A, T) become 0 and strong ones (C, G) 1.

    Example: entcli hydrogen-bond examples/lambda_phage.fa then correlator
    """
    return split_nucleotides(records, zeros="AT")
