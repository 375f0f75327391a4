"""Alerts: what happened in a course's complete weeks that someone should hear of, once."""
