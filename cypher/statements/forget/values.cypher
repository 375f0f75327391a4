// The texts that are stored on the actors $ids or in their records. With $among, a map from texts to true:
// those of these texts that the other actors have. $part_types: the relationship types that lead to records.
MATCH (:Dataset {name: $dataset})-[:HAS_ACTOR]->(a)
WHERE (a.id IN $ids) = ($among IS NULL)
CALL (a) {
  RETURN a AS node
  UNION ALL
  MATCH (a)-[link]->(part) WHERE type(link) IN $part_types
  RETURN part AS node
  UNION ALL
  MATCH (a)-[enrolment:ENROLLED]->()
  RETURN properties(enrolment) AS node
}
UNWIND [key IN keys(node) WHERE key <> 'dataset' AND node[key] IS :: STRING | LIST<STRING>] AS key
UNWIND node[key] AS value
WITH value WHERE $among IS NULL OR $among[value]
RETURN collect(DISTINCT value) AS values
