// The nodes of those of these actors who exist, as [id, element id].
UNWIND $ids AS id
MATCH (a:Actor {dataset: $dataset, id: id})
USING INDEX SEEK a:Actor(dataset, id)
RETURN collect([id, elementId(a)]) AS found
