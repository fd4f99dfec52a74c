"""The parts of Outlier Score."""
