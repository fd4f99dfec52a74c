"""Background work that is too long to sit beside its widget. It touches no Qt object."""
