"""Measuring altered copies of each sample, to judge its own value by."""
