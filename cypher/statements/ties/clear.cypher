// Delete the networks $names with their ties, and the actors whom that leaves with nothing, but for $kept.
MATCH (:Dataset {name: $dataset})-[:HAS_TIE_NETWORK]->(n) WHERE n.name IN $names
CALL (n) {
  MATCH (n)<-[member:IN_NETWORK]-(a)
  CALL (n, a) {
    MATCH (a)-[pair:TIE|PAIR]->() WHERE pair.network = n.name
    DELETE pair
  }
  // An id within one network belongs to that network alone, and so do the attributes that came with it.
  FOREACH (key IN [key IN keys(member) WHERE key STARTS WITH 'attr_' AND member.id <> a.id] | REMOVE a[key])
  RETURN collect(a) AS members
}
DETACH DELETE n
WITH collect(members) AS groups
UNWIND groups AS members
UNWIND members AS a
WITH DISTINCT a WHERE NOT a.id IN $kept
  AND NOT EXISTS { (a)-[link]-() WHERE NOT type(link) IN ['HAS_ACTOR', 'PLACED_AT'] }
DETACH DELETE a
