"""Descriptions of a log: its size, the frequencies of its states, and its sequences."""
