"""Surveys: a table of responses, or a correlation matrix."""
