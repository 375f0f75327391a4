// Delete the nodes that an analysis, or with null any, made for a network. $runs: [[element id, analysis]].
// One with more than $most relationships, such as a large cluster, is blanked and left to the sweep.
UNWIND $runs AS pair
MATCH (n) WHERE elementId(n) = pair[0]
MATCH (n)-[link]->(part) WHERE type(link) STARTS WITH 'HAS_'
  AND part.produced_by = coalesce(pair[1], part.produced_by)
WITH n, link, part, labels(part) AS labels, COUNT { (part)--() } > $most AS large
FOREACH (_ IN CASE WHEN large THEN [1] ELSE [] END |
  DELETE link
  REMOVE part:$(labels)
  SET part:PathloomStaged, part = {dataset: n.dataset})
WITH part, large WHERE NOT large
DETACH DELETE part
