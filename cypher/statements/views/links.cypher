// The relationships of one type between the nodes that a network's analyses made.
MATCH (n) WHERE elementId(n) = $handle
UNWIND [(n)-[link]->(part) WHERE type(link) STARTS WITH 'HAS_' | part] AS source
MATCH (source)-[between]->(target) WHERE type(between) = $type AND source.produced_by = target.produced_by
RETURN source.position AS source, target.position AS target, properties(between) AS properties
