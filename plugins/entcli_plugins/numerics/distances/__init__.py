"""How far apart two sequences of symbols are."""
