"""Bytes in and out: input files, record streams and tables."""
