// An expanded network may have more sequences and visits than one transaction can delete. So its node is
// left to the sweep, with those and its states, and a new node takes over all its other relationships.
MATCH (old:Network) WHERE elementId(old) = $handle AND EXISTS { (old)-[:USES]->() }
WITH old, properties(old) AS own, labels(old) AS labels
REMOVE old:$(labels)
SET old:PathloomStaged, old = {dataset: own.dataset}
CREATE (n:$(labels))
SET n = own
WITH old, n
CALL (old) {
  MATCH (old)-[:HAS_STATE]->(s)
  REMOVE s:State
  SET s = {}
}
CALL (old, n) {
  MATCH (old)-[link:!USES&!HAS_STATE]-()
  WITH link, [node IN [startNode(link), endNode(link)] | CASE node WHEN old THEN n ELSE node END] AS ends
  WITH link, ends[0] AS source, ends[1] AS target
  CREATE (source)-[moved:$(type(link))]->(target)
  SET moved = properties(link)
  DELETE link
}
RETURN elementId(n) AS handle
