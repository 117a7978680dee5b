"""Tools that several subjects use: axes, moments, fits, transforms and sorting."""
