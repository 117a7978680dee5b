"""Pictures of tables and series: what to draw, and drawing it on a terminal or in a file."""
