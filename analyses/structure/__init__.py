"""What a weight matrix says by itself: centralities, communities, cliques and pruning."""
