MATCH (:Dataset {name: $dataset})-[:HAS_ACTOR]->()-[:HAS_SESSION]->(s)
UNWIND s.actions AS action
WITH action WHERE action <> ''
RETURN action, count(*) AS events ORDER BY events DESC, action
