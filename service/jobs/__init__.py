"""What each job does: pull from the graph, compute, and say what to write back."""
