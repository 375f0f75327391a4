"""Sending reports, alerts and failures by mail and by webhook, each once."""
