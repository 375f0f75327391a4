// The key of a job's last edition, and the digests of its files.
MATCH (:Dataset {name: $dataset})-[:HAS_EDITION]->(edition {job: $job})
WITH edition ORDER BY edition.number DESC LIMIT 1
RETURN edition.key AS key, COLLECT { MATCH (edition)-[:HAS_FILE]->(file) RETURN [file.path, file.digest] } AS files
