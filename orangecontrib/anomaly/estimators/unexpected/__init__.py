"""Predicting each cell of a table from the rest of its row, to find the cells that do not fit.

The input is a matrix of cells: standardised numbers and the codes of categories, nan for a blank.
"""
