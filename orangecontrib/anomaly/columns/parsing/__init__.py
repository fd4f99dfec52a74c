"""Text to values: one parser for each type.

`amounts.parse_numbers` and `Dates.of_texts` take a plain array of strings. `amounts.as_numbers` and
`Dates.of` do the same for a column of whatever type Orange gave it.
"""
