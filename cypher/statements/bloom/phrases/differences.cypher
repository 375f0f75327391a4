// Differences in $comparison
// The edges on which two groups differ significantly
MATCH (:Comparison {dataset: $dataset, name: $comparison})-[:HAS_STATE]->(s)
MATCH path = (s)-[:DIFFERS {significant: true}]->()
RETURN path
