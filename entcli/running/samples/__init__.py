"""What is measured as one: a record, or a pool of records."""
