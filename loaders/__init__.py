"""Each file format to one event table, and that table into the graph."""
