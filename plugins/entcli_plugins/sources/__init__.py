"""Commands that give records, from files or from parameters."""
