"""A file to cells of text and back, for the canvas and the command alike."""
