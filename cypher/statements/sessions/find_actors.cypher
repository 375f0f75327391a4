UNWIND $ids AS id
MATCH (a:Actor {dataset: $dataset, id: id})
RETURN collect(properties(a)) AS actors
