"""`pathloom app`: the explorer for the owner of the data, with the routes that take files."""
