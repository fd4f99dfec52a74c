"""The parts of Incident Timeline."""
