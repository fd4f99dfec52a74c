"""What is made of scores: the ranking, kinds, incidents, output tables and the workbook."""
