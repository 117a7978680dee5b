"""DNA, RNA and protein."""
