"""What goes with an outcome, and a network for each learner."""
