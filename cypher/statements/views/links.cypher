// The relationships of one type between the nodes that a network's analyses made.
MATCH (n)-[link]->(source) WHERE elementId(n) = $handle AND type(link) STARTS WITH 'HAS_'
MATCH (source)-[between]->(target) WHERE type(between) = $type AND source.produced_by = target.produced_by
RETURN source.position AS source, target.position AS target, properties(between) AS properties
