"""From odd cells to a corrected table: suggestions, decisions, and what they change."""
