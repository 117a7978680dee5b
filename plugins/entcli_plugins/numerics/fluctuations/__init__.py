"""How sums over windows vary with the length of the window."""
