"""Commands that turn records into other records."""
