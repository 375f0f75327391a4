MATCH (:Dataset {name: $dataset})-[:HAS_ACTOR]->(a) WHERE (a)-[:HAS_RESPONSE]->()
RETURN collect(properties(a)) AS actors
