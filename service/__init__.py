"""The parts joined: the managed database, workers, jobs, the command line and the report."""
