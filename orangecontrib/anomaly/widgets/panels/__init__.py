"""Lists and panels of the main area."""
