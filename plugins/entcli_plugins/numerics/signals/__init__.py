"""Series in time: their clocks, cleaning, filters and spectra."""
