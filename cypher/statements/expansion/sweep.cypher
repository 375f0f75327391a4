// Delete one batch of the events, visits and sequences of networks that are dropped, replaced or half expanded.
CALL () {
  MATCH (staged:PathloomStaged {dataset: $dataset}) WHERE EXISTS { (staged)-[:HAS_STATE]->() }
  RETURN staged AS n
  UNION ALL
  MATCH (:PathloomStaged {dataset: $dataset})-[:EXPANDS]->(n)
  RETURN n
}
WITH collect(n) AS networks
CALL (networks) {
  UNWIND networks AS n
  MATCH (n)-[:HAS_STATE]->()<-[:IN_STATE]-(event)
  WITH event LIMIT $batch
  DETACH DELETE event
  RETURN count(*) AS events
}
CALL (networks) {
  UNWIND networks AS n
  MATCH (n)-[:HAS_STATE]->()<-[visit:VISITED]-()
  WITH visit LIMIT 2 * $batch
  DELETE visit
  RETURN count(*) AS visits
}
CALL (networks) {
  UNWIND networks AS n
  MATCH (n)-[:USES]->(sequence)
  WITH sequence LIMIT $batch
  DETACH DELETE sequence
  RETURN count(*) AS sequences
}
RETURN events + visits + sequences AS deleted
