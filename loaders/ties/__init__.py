"""Ties among the actors of many networks, from edge lists and adjacency matrices."""
