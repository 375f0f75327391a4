// The responses of some actors: for each its actor, its place, and a list for each of $answers and $kept.
UNWIND $ids AS id
MATCH (actor:Actor {dataset: $dataset, id: id})-[:HAS_RESPONSE]->(response)
USING INDEX SEEK actor:Actor(dataset, id)
RETURN collect(id) AS actors, collect(response.index) AS index,
       collect([key IN $answers | response[key]]) AS answers, collect([key IN $kept | response[key]]) AS kept
