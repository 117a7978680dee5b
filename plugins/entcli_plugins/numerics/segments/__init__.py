"""Cutting symbols where their composition changes."""
