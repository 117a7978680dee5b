"""The file formats that sources read."""
