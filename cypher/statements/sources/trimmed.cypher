// Tell each source of the dataset what a trim has deleted. The new stamp makes a running load look again.
MATCH (:Dataset {name: $dataset})-[:HAS_SOURCE]->(source:Source)
SET source.trimmed = source.trimmed + $span, source.stamp = randomUUID()
