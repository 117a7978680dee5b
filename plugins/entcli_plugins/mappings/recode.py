import re
from typing import Annotated, Any

from entcli import Option, SymbolBatch, dictionary_order, mapping
from entcli_plugins.numerics.symbols.recoding import replace_symbols
from entcli_plugins.readers.definitions.rules import parse_rule


def _drops_none(options: dict[str, Any]) -> bool:
    return not re.search(r"=\s*(,|$)", options["rule"])


@mapping(pointwise=_drops_none)
def recode(
    records: SymbolBatch,
    rule: Annotated[
        str, Option("The old symbols and what replaces them, such as AG=0,CT=1.", positional=True)
    ],
) -> SymbolBatch:
    """Replace single symbols by a rule of your own, such as AG=0,CT=1.

    AG means A or G, and not the word AG. Left of the equals sign, `*` stands for all other symbols
    and `_` for a space; separate symbols of several characters by spaces. Right of it, `-` makes a
    gap, and nothing at all drops the symbol. The rule must cover every symbol that occurs.

    Example: entcli recode 'A=1,*=0' examples/lambda_phage.fa then block
    """
    fates = parse_rule(rule, records)
    new = {fate for fate in fates.values() if isinstance(fate, str)}
    return replace_symbols(records, fates, tuple(sorted(new, key=dictionary_order)))
