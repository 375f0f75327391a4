// The ids that are among the keys of $wanted, once in lower case and without leading zeros.
MATCH (d:Dataset {name: $dataset})
RETURN [(d)-[:HAS_ACTOR]->(a) WHERE $wanted[toLower(ltrim(a.id, '0'))] | a.id] AS ids
