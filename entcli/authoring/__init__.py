"""For those who write plugins: a package to start from, and the checks of the contract."""
