"""Typos, and values that other rows contradict. Nothing here imports Orange."""
