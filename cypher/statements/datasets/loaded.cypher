// Whether a file with this digest was loaded, and no trim has deleted events of it since.
RETURN EXISTS {
  (:Dataset {name: $dataset})-[:HAS_LOAD]->(load:Load {digest: $digest}) WHERE load.trimmed IS NULL
} AS loaded
