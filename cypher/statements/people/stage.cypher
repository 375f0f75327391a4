// Make a node for each of these actors, which no query of the dataset reaches.
UNWIND $ids AS id
CREATE (a:PathloomStaged {dataset: $dataset, id: id})
RETURN collect([id, elementId(a)]) AS found
