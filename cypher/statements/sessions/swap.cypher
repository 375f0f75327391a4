// Change actors that exist. $actors: [{id, staged, properties}]; $dropped: element ids of sessions;
// $renumbered: [[element id, index]].
CALL () {
  UNWIND $dropped AS id
  MATCH (s:Session) WHERE elementId(s) = id
  DETACH DELETE s
}
CALL () {
  UNWIND $renumbered AS pair
  MATCH (s:Session) WHERE elementId(s) = pair[0]
  SET s.index = pair[1]
}
MATCH (d:Dataset {name: $dataset})
UNWIND $actors AS row
MATCH (a:Actor {dataset: $dataset, id: row.id})
USING INDEX SEEK a:Actor(dataset, id)
SET a += row.properties, a.changed_in = d.revision
WITH a, row
CALL (a, row) {
  MATCH (staged:PathloomStaged) WHERE elementId(staged) = row.staged
  CALL (a, staged) {
    MATCH (staged)-[:HAS_SESSION]->(s)
    CREATE (a)-[:HAS_SESSION]->(s)
  }
  DETACH DELETE staged
}
RETURN count(*) AS done
