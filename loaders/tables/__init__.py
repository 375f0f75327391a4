"""Files and frames as tables of named columns."""
