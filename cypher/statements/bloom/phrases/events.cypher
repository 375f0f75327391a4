// Events of $actor in $network
// One actor's chains of events, from pathloom expand --events
MATCH (:Actor {dataset: $dataset, id: $actor})-[:HAS_SEQUENCE]->()-[:HAS_EVENT]->(event {network: $network})
OPTIONAL MATCH path = (event)-[:NEXT]->()
RETURN event, path
