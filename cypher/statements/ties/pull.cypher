// Each network with its members (id within the network, attributes there, attributes of the actor) and its pairs
// (the two actors' ids, properties). An actor who is being forgotten has lost the label, and is not seen.
MATCH (:Dataset {name: $dataset})-[:HAS_TIE_NETWORK]->(n)
RETURN n.name AS name, properties(n) AS own,
       COLLECT { MATCH (n)<-[member:IN_NETWORK]-(a:Actor) RETURN [member.id, properties(member), properties(a)] } AS members,
       COLLECT {
         MATCH (n)<-[:IN_NETWORK]-(a:Actor)-[pair:TIE|PAIR]->(b:Actor) WHERE pair.network = n.name
         RETURN [a.id, b.id, properties(pair)]
       } AS pairs
