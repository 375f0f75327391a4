// A network may have more sequences, visits or edges than one transaction can delete. Then its node is left
// to the sweep, with those and its states, and a new node takes over all its other relationships.
// A dataset's networks may all go at once, so they share the $most edges that are deleted on the spot.
UNWIND $handles AS handle
MATCH (old) WHERE elementId(old) = handle
MATCH (old)<-[:HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]-(d)
WITH old, COUNT { (d)-[:HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]->() } AS networks
WHERE EXISTS { (old)-[:USES]->() } OR COUNT { (old)-[:HAS_STATE]->()-->() } * networks > $most
WITH old, properties(old) AS own, labels(old) AS labels
REMOVE old:$(labels)
SET old:PathloomStaged, old = {dataset: own.dataset}
CREATE (n:$(labels))
SET n = own
WITH old, n
CALL (old) {
  MATCH (old)-[:HAS_STATE]->(s)
  WITH s, labels(s) AS labels
  REMOVE s:$(labels)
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
RETURN elementId(old) AS old, elementId(n) AS handle
