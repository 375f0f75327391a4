"""Drawings made from plain arrays and frames, so that results and the report share them."""
