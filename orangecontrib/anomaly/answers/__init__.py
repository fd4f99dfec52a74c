"""The analyst's verdicts, and how they find their rows."""
