from dataclasses import replace
from typing import Annotated

from entcli import DataError, Option, SymbolBatch, UsageError, dictionary_order, mapping
from entcli_plugins.numerics.frequencies import symbol_counts
from entcli_plugins.numerics.recoding import Fate, recoded

_REST = "*"
_SPECIAL_TARGETS: dict[str, str | Fate] = {"-": Fate.GAP, "": Fate.DROPPED, "_": " "}


@mapping()
def recode(
    records: SymbolBatch,
    rule: Annotated[str, Option("Old symbols and their new one, as AG=0,CT=1.", positional=True)],
) -> SymbolBatch:
    """Replace symbols by a rule of your own, such as AG=0,CT=1.

    On the left, `*` is every other symbol, `_` a blank, and words are parted by spaces. On the
    right, `-` makes a gap, and nothing at all drops the symbol. The rule must cover every symbol
    that occurs.

    Example: entcli recode 'A=1,*=0' examples/lambda_phage.fa then block
    """
    targets = _parse(rule, set(records.alphabet))
    rest = targets.pop(_REST, None) if _REST not in records.alphabet else None
    if rest is None and (left_out := _left_out(records, targets)):
        raise DataError(
            f"the rule says nothing of {', '.join(map(repr, left_out[:8]))}; "
            "name them, or end it with ,*=- to make gaps of the rest"
        )
    new = {target for target in [*targets.values(), rest] if isinstance(target, str)}
    fates = {symbol: targets.get(symbol, rest or Fate.GAP) for symbol in records.alphabet}
    return recoded(records, fates, tuple(sorted(new, key=dictionary_order)))


def _parse(rule: str, alphabet: set[str]) -> dict[str, str | Fate]:
    of_characters = all(len(symbol) == 1 for symbol in alphabet)
    targets: dict[str, str | Fate] = {}
    for clause in rule.split(","):
        left, _, right = (part.strip() for part in clause.rpartition("="))
        if not left:
            raise UsageError(f"a rule is written as AG=0,CT=1, and {clause!r} is no part of one")
        target = _SPECIAL_TARGETS.get(right, right)
        for written in "".join(left.split()) if of_characters else left.split():
            spellings = (written, written.upper(), written.lower(), written.replace("_", " "))
            symbol = next((each for each in spellings if each in alphabet), written)
            if targets.setdefault(symbol, target) != target:
                raise UsageError(f"the rule gives {written!r} two new symbols; keep one")
    return targets


def _left_out(records: SymbolBatch, targets: dict[str, str | Fate]) -> list[str]:
    if all(symbol in targets for symbol in records.alphabet):
        return []
    occurs = symbol_counts(replace(records, pooled=True))[0] > 0
    return [
        s for s, seen in zip(records.alphabet, occurs, strict=True) if seen and s not in targets
    ]
