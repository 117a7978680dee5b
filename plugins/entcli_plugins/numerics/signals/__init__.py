"""Series in time: their clocks, their cleaning and their filters."""
