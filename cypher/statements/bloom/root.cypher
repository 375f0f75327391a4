MATCH (d:Dataset {name: $dataset})
RETURN elementId(d) AS handle
