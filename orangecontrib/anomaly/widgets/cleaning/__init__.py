"""The parts of Unexpected Values."""
