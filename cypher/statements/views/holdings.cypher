// How much a dataset holds of each kind of data.
MATCH (d:Dataset {name: $dataset})
CALL (d) {
  MATCH (d)-[:HAS_ACTOR]->(a)
  RETURN count(a) AS actors, sum(COUNT { (a)-[:HAS_RESPONSE]->() }) AS responses,
         sum(COUNT { (a)-[:TIE]->() }) AS ties,
         sum(reduce(total = 0, own IN [(a)-[pair:CONTACT]->() | pair.count] | total + own)) AS contacts
}
RETURN actors, d.events AS events, d.sessions AS sessions, responses, contacts,
       COUNT { (d)-[:HAS_TIE_NETWORK]->() } AS networks, ties,
       EXISTS { (d)-[:HAS_COURSE]->()<-[:ENROLLED]-() } AS has_roles
