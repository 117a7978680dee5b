"""Template matches, for approximate entropy and its relatives."""
