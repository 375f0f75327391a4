// The ids of the nodes that a sweep would delete: what is dropped, forgotten, replaced or not yet published.
// The node that marks a half written network holds no data. It stays, so that a later sweep can clean up.
// $part_types: the relationship types that lead to parts.
MATCH (staged:PathloomStaged) WHERE NOT EXISTS { (staged)-[:EXPANDS|FILLS]->() }
CALL (staged) {
  RETURN staged AS node
  UNION ALL
  MATCH (staged)-[link]->(node)
  WHERE type(link) IN $part_types + 'USES' OR (type(link) STARTS WITH 'HAS_' AND node.produced_by IS NOT NULL)
  RETURN node
  UNION ALL
  MATCH (staged)-[:HAS_STATE]->()<-[:IN_STATE]-(node)
  RETURN node
}
RETURN collect(id(node)) AS ids
