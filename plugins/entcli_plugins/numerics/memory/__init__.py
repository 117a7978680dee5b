"""The memory equation of an additive Markov chain, and the entropy that follows from it."""
