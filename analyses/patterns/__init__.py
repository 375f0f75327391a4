"""Patterns of states, and the transitions that happen more often than chance."""
