MATCH (d:Dataset {name: $dataset})
CREATE (d)-[:$('HAS_' + toUpper($kind))]->(n:$($kind) {dataset: $dataset, name: $name})
RETURN elementId(n) AS handle
