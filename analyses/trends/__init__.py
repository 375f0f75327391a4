"""Change over time: trends, and the points at which behaviour changed."""
