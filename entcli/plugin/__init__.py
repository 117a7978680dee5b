"""The plugin contract: how a command is declared, found and given its options."""
