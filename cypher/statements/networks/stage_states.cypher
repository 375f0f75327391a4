// Blank nodes that no query reaches, to hang edges between. `networks/adopt` makes states of them.
CREATE (holder:PathloomStaged {dataset: $dataset})
WITH holder
UNWIND range(1, $count) AS _
CREATE (holder)-[:HAS_STATE]->(s)
RETURN collect(elementId(s)) AS states
