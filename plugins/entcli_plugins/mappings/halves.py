from entcli import SymbolBatch, mapping
from entcli_plugins.numerics.symbols.recoding import Fate, replace_symbols


@mapping()
def halves(records: SymbolBatch) -> SymbolBatch:
    """The first half of the alphabet becomes 0, the second 1, and blanks go.

    In English a to m is 0 and n to z is 1, as in "Competition between Two Kinds of Correlations in
    Literary Texts". The middle letter of an odd alphabet is in the first half.

    Example: echo 'To be, or not to be' | entcli halves
    """
    letters = [symbol for symbol in records.alphabet if not symbol.isspace()]
    fates: dict[str, str | Fate] = dict.fromkeys(records.alphabet, Fate.DROPPED)
    fates |= {letter: str(2 * place // len(letters)) for place, letter in enumerate(letters)}
    return replace_symbols(records, fates, ("0", "1"))
