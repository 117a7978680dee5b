"""Running commands in a row, for the command line and for Python alike."""
