"""Entropy rates from code lengths and from parsing."""
