"""Pairs of symbols or values at each lag."""
