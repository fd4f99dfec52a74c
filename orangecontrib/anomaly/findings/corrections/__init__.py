"""From odd cells to a corrected table: suggestions, the analyst's decisions, and what they change."""
