"""Tables that are in memory already: data frames, dicts of columns, and records."""
