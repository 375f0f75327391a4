// How many Loads of posted events are still to be folded into one.
RETURN COUNT {
  (:Dataset {name: $dataset})-[:HAS_LOAD]->(load:Load {format: $format}) WHERE load.closed IS NULL
} AS loads
