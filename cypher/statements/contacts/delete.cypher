// Delete the contacts of some pairs. $targets maps a source's id to a map of its targets' ids.
UNWIND keys($targets) AS id
MATCH (actor:Actor {dataset: $dataset, id: id})-[contact:CONTACT]->(b)
USING INDEX SEEK actor:Actor(dataset, id)
WHERE $targets[id][b.id]
DELETE contact
