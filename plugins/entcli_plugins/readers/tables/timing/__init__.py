"""What the times of a table are, and what they say about its rows."""
