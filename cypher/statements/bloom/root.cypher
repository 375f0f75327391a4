// The element id of a dataset's node.
MATCH (d:Dataset {name: $dataset})
RETURN elementId(d) AS handle
