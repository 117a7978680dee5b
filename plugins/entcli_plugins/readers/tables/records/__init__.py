"""From typed columns to records, whatever the format."""
