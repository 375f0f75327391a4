// The names of the files that a dataset was loaded from.
MATCH (:Dataset {name: $dataset})-[:HAS_LOAD]->(load)
RETURN collect(DISTINCT load.file) AS files
