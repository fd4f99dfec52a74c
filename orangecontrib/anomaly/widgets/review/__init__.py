"""The parts of Review. Self-Learning shares its panel."""
