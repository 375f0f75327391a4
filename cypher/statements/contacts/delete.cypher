// Delete the contacts of some pairs. $targets maps a source's id to a map of its targets' ids.
UNWIND keys($targets) AS id
MATCH (:Actor {dataset: $dataset, id: id})-[contact:CONTACT]->(b) WHERE $targets[id][b.id]
DELETE contact
