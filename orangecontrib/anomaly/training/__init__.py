"""The base learner: a table made ready, and its fit."""
