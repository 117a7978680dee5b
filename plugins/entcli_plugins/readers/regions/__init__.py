"""Labelled intervals of records: the files that list them, and cutting by them."""
