"""Single symbols: counting them, replacing them, and making them from numbers."""
