"""Databases, learning record stores and object stores, each read from where its last load ended."""
