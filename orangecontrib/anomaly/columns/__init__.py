"""What each column is, and how a table becomes a matrix."""
