MATCH (:Dataset {name: $dataset})-[:HAS_MEMO]->(memo {name: $name})
RETURN memo.data AS data
