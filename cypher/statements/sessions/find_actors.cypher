UNWIND $ids AS id
MATCH (a:Actor {dataset: $dataset, id: id})
USING INDEX SEEK a:Actor(dataset, id)
RETURN collect(properties(a)) AS actors
