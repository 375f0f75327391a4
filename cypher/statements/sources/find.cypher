MATCH (:Dataset {name: $dataset})-[:HAS_SOURCE]->(source:Source {id: $id})
RETURN properties(source) AS source
