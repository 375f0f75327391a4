"""Arrays and frames in, frozen labelled results out. No database, workers or files."""
