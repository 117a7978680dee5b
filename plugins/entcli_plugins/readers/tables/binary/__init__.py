"""From the formats that are not text to typed columns."""
