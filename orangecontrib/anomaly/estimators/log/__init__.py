"""Readings over time: what is expected of them, and the stretches that depart from it."""
