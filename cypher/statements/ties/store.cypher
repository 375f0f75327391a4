// $networks: [{name, own, members: [{actor, own}], sender, receiver, pairs}]. Pair i runs from member sender[i]
// to member receiver[i], with the properties pairs[i]. It is a TIE if it has a value other than 0.
MATCH (d:Dataset {name: $dataset})
UNWIND $networks AS row
CREATE (d)-[:HAS_TIE_NETWORK]->(n:TieNetwork {dataset: $dataset, name: row.name, produced_by: 'load-ties'})
SET n += row.own
WITH n, row
CALL (n, row) {
  UNWIND row.members AS member
  MATCH (a:Actor {dataset: $dataset, id: member.actor})
  USING INDEX SEEK a:Actor(dataset, id)
  CREATE (a)-[link:IN_NETWORK]->(n)
  SET link = member.own
  RETURN collect(a) AS actors
}
UNWIND range(0, size(row.pairs) - 1) AS i
WITH row.name AS network, row.pairs[i] AS own, actors[row.sender[i]] AS sender, actors[row.receiver[i]] AS receiver
CREATE (sender)-[pair:$(CASE WHEN own.value <> 0 THEN 'TIE' ELSE 'PAIR' END)]->(receiver)
SET pair = own, pair.network = network
