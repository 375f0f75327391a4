// Delete the nodes that one $analysis, or with null any, made for a network.
// One with more than $most relationships, such as a large cluster, is blanked and left to the sweep.
MATCH (n)-[link]->(part) WHERE elementId(n) = $handle AND type(link) STARTS WITH 'HAS_'
  AND part.produced_by = coalesce($analysis, part.produced_by)
WITH n, link, part, labels(part) AS labels, COUNT { (part)--() } > $most AS large
FOREACH (_ IN CASE WHEN large THEN [1] ELSE [] END |
  DELETE link
  REMOVE part:$(labels)
  SET part:PathloomStaged, part = {dataset: n.dataset})
WITH part, large WHERE NOT large
DETACH DELETE part
