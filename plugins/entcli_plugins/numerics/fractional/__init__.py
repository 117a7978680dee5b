"""Fractional calculus, and fractionally integrated processes."""
