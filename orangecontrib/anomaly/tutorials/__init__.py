"""The workflows under Help → Example Workflows."""
