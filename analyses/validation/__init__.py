"""How far a network can be trusted: resampling of whole units, written once for every estimator."""
