"""Unexpected Values: cells that are wrong for their row or miswritten, and their corrections."""
