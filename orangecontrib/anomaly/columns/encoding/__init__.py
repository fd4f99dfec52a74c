"""From the chosen columns to the matrix that estimators see."""
