// Record how far a source has been read. The revision stays, as no event changes by it.
MATCH (d:Dataset {name: $dataset})
MERGE (d)-[:HAS_SOURCE]->(source:Source {id: $id})
SET source += $properties, source.at = datetime()
