// These alerts have reached all their recipients.
MATCH (:Dataset {name: $dataset})-[:HAS_COURSE*0..1]->()-[:HAS_ALERT]->(alert)
WHERE alert.id IN $ids
SET alert.sent = true
