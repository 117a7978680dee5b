"""What flows between commands: records, batches of them, and tables."""
