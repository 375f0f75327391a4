RETURN COUNT {
  (:Dataset {name: $dataset})-[:HAS_LOAD]->(load:Load {format: $format}) WHERE load.closed IS NULL
} AS loads
