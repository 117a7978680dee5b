"""Power spectra and their entropy."""
