"""The whole graph as a stream of plain records, out of one database and into another."""
