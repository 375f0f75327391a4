// Nodes to fill with networks that are never committed.
UNWIND range(1, $count) AS _
CREATE (n)
RETURN elementId(n) AS handle
