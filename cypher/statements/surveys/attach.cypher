// Hand staged responses to actors that exist. $moves: [[staged element id, actor's element id]].
UNWIND $moves AS move
MATCH (holder:PathloomStaged) WHERE elementId(holder) = move[0]
MATCH (a:Actor) WHERE elementId(a) = move[1]
CALL (a, holder) {
  MATCH (holder)-[:HAS_RESPONSE]->(response)
  CREATE (a)-[:HAS_RESPONSE]->(response)
}
DETACH DELETE holder
