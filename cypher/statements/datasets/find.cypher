MATCH (d:Dataset {name: $dataset})
RETURN properties(d) AS dataset
