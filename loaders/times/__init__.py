"""Columns of times, however they are spelled, as instants."""
