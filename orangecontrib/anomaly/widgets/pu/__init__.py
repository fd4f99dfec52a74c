"""The parts of the widgets that learn from known-normal rows."""
