"""From sequences to a weighted network of states."""
