"""The parts of Audit Tests."""
