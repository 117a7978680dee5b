"""What options define: formulas, recoding rules and the tables of a chain."""
