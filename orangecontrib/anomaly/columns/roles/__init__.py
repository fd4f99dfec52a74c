"""What each column is: an amount, a code, a date, a label, or nothing to check."""
