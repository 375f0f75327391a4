// Each of $networks has a handle, a name, properties, and its states as property maps in order.
// Its edge i goes from state source[i] to target[i], with the properties edges[i].
// Its links are [{type, name, properties}], to other networks of the dataset.
UNWIND range(0, size($networks) - 1) AS k
MATCH (n) WHERE elementId(n) = $networks[k].handle
SET n = $networks[k].properties, n.dataset = $dataset, n.name = $networks[k].name, n.at = datetime()
WITH n, k
CALL (n, k) {
  UNWIND $networks[k].links AS row
  MATCH (other:Network {dataset: $dataset, name: row.name})
  CREATE (n)-[link:$(row.type)]->(other)
  SET link = row.properties
}
CALL (n, k) {
  UNWIND range(0, size($networks[k].states) - 1) AS i
  CREATE (n)-[:HAS_STATE]->(s:State {dataset: $dataset, network: $networks[k].name, index: i})
  SET s += $networks[k].states[i], s:$($networks[k].state_labels)
  RETURN collect(s) AS states
}
UNWIND range(0, size($networks[k].edges) - 1) AS i
WITH k, i, states[$networks[k].source[i]] AS source, states[$networks[k].target[i]] AS target
CREATE (source)-[edge:$($networks[k].edge_type)]->(target)
SET edge = $networks[k].edges[i]
