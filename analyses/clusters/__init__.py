"""Finding the kinds of learner: clusters of sequences, mixtures of chains, and what follows them."""
