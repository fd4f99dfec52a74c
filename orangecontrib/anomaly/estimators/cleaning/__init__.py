"""Cells that are written wrongly: typos, and values that other rows contradict."""
