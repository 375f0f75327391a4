// Every actor's id, and with how many others they have contacts as the source.
MATCH (:Dataset {name: $dataset})-[:HAS_ACTOR]->(a)
RETURN collect(a.id) AS ids, collect(COUNT { (a)-[:CONTACT]->() }) AS pairs
