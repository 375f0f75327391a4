MATCH (d:Dataset) WHERE d.format_version IS NOT NULL
RETURN d.name AS dataset, COUNT { (d)-[:HAS_ACTOR]->() } AS actors, d.sessions AS sessions, d.events AS events,
       COUNT { (d)-[:HAS_NETWORK]->() } AS networks, d.revision AS revision
ORDER BY dataset
