// The kept files of one edition.
MATCH (:Dataset {name: $dataset})-[:HAS_EDITION]->(edition {number: $number})
RETURN edition.cleared AS cleared,
       COLLECT { MATCH (edition)-[:HAS_FILE]->(file) RETURN [file.path, file.data] ORDER BY file.path } AS files
