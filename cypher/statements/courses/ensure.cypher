// Create those of the courses $ids that are new.
MATCH (d:Dataset {name: $dataset})
UNWIND $ids AS id
WITH d, id WHERE NOT EXISTS { (:Course {dataset: $dataset, id: id}) }
CREATE (d)-[:HAS_COURSE]->(:Course {dataset: $dataset, id: id, name: id, listed: false})
