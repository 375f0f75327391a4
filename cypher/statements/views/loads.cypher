MATCH (:Dataset {name: $dataset})-[:HAS_LOAD]->(load)
RETURN properties(load) AS load ORDER BY load.revision, load.file
