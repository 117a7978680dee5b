"""Recordings of several channels."""
