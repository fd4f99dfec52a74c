"""The parts of Import Spreadsheet."""
