// The contacts from some actors: for each pair its two ids, and its records in the lists $first and $second.
UNWIND $ids AS id
MATCH (actor:Actor {dataset: $dataset, id: id})-[contact:CONTACT]->(b:Actor)
USING INDEX SEEK actor:Actor(dataset, id)
RETURN collect(id) AS source, collect(b.id) AS target, collect(contact[$first]) AS first, collect(contact[$second]) AS second
