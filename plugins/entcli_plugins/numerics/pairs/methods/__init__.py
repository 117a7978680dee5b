"""Exact ways to count pairs. Each gives `counts[lag - 1, a, b]` for the codes below `size`."""
