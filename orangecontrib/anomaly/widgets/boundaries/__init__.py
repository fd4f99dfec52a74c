"""The parts of Boundary Plot."""
