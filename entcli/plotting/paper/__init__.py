"""Pictures as figures, through matplotlib."""
