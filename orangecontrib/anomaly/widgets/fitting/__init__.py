"""The bases of the widgets that fit a learner."""
