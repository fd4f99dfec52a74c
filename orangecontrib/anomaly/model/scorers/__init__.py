"""The kinds of evidence. Each revises the scores, and the reasons, of those before it."""
