"""Words and patterns: their counts and their entropy."""
