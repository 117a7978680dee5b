"""Tools that several subjects use: axes, moments, fits, transforms, random numbers and sorting."""
