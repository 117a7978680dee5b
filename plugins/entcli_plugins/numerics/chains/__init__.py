"""Generating additive Markov chains."""
