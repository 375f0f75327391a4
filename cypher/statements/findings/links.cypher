// Link i joins the node $starts[i] to $ends[i]: an element id, a state's name or an actor's id, as $end says.
MATCH (n) WHERE elementId(n) = $handle
UNWIND range(0, size($starts) - 1) AS i
MATCH (part) WHERE elementId(part) = $starts[i]
CALL (n, part, i) {
  WITH n WHERE $end = 'actor'
  MATCH (a:Actor {dataset: n.dataset, id: $ends[i]})
  USING INDEX SEEK a:Actor(dataset, id)
  RETURN a AS source, part AS target
  UNION ALL
  WITH n WHERE $end = 'state'
  MATCH (s:State {dataset: n.dataset, network: n.name, name: $ends[i]})
  USING INDEX SEEK s:State(dataset, network, name)
  RETURN part AS source, s AS target
  UNION ALL
  WITH n WHERE $end = 'node'
  MATCH (other) WHERE elementId(other) = $ends[i]
  RETURN part AS source, other AS target
}
CREATE (source)-[link:$($type)]->(target)
SET link = $rows[i]
RETURN count(link) AS written
