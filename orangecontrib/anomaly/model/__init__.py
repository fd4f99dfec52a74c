"""The fitted pipeline, its cut, its reasons and drift."""
