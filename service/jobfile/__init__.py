"""Job files: what to load, analyse and report, for cron or the service to run."""
