// What a job's last edition said.
MATCH (:Dataset {name: $dataset})-[:HAS_EDITION]->(edition {job: $job})
WITH edition ORDER BY edition.number DESC LIMIT 1
MATCH (edition)-[:SAID]->(finding)
RETURN finding.text AS text, finding.trust AS trust, finding.kind AS kind ORDER BY finding.position
