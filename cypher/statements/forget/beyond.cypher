// Where these actors are known outside what Pathloom erases with them.
UNWIND $ids AS id
CALL (id) {
  MATCH (d:Dataset) WHERE d.name <> $dataset AND EXISTS {
    MATCH (actor:Actor {dataset: d.name, id: id}) USING INDEX SEEK actor:Actor(dataset, id) }
  RETURN d.name AS dataset, null AS node
  UNION ALL
  MATCH (actor:Actor {dataset: $dataset, id: id})-[:HAS_SESSION]->{0,1}()--(node)
  USING INDEX SEEK actor:Actor(dataset, id)
  WHERE NOT node:Dataset|Actor|Course|Session|Sequence|State AND node.produced_by IS NULL
    AND NOT EXISTS { (:Actor)-[link]->(node) WHERE type(link) IN $part_types }
  RETURN null AS dataset, node
}
RETURN collect(DISTINCT dataset) AS datasets, count(DISTINCT node) AS linked_nodes
