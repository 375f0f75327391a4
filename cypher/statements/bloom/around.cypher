// Up to $most relationships of each type at each of these nodes, with the types of their properties and of
// those of the node at the other end.
UNWIND $handles AS start
MATCH (n) WHERE elementId(n) = start
UNWIND COLLECT { MATCH (n)-[link]-() RETURN DISTINCT type(link) } AS type
CALL (n, type) {
  MATCH (n)-[link]-(other) WHERE type(link) = type
  RETURN link, other LIMIT $most
}
RETURN type, labels(startNode(link)) AS sources, labels(endNode(link)) AS targets, elementId(other) AS handle,
       labels(other) AS labels, [key IN keys(link) | [key, valueType(link[key])]] AS link,
       [key IN keys(other) | [key, valueType(other[key])]] AS node
