"""Text to values: one parser for each type."""
