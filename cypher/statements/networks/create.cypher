// $networks: [{kind, name}].
MATCH (d:Dataset {name: $dataset})
UNWIND $networks AS row
CREATE (d)-[:$('HAS_' + toUpper(row.kind))]->(n:$(row.kind) {dataset: $dataset, name: row.name})
RETURN row.name AS name, elementId(n) AS handle
