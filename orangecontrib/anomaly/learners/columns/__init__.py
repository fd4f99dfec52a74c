"""The one column-preparation step: which columns to use, and how they become numbers."""
