"""An analyst's answers: keeping them, finding their rows, and learning from them."""
