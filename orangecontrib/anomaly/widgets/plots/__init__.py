"""Plots of arrays. They know nothing of tables or learners."""
