"""How one record depends on another that is aligned with it."""
