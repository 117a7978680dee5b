"""Commands that measure records and give a table."""
