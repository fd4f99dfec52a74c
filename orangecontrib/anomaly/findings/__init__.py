"""What is made of scores: the ranking, kinds, cards, output tables and the workbook."""
