// Take these file names off a dataset's loads.
MATCH (:Dataset {name: $dataset})-[:HAS_LOAD]->(load) WHERE load.file IN $files
SET load.file = '(forgotten)'
