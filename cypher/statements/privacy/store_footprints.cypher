// Store what each actor adds to a network, or to each side of a comparison.
// $networks: [[element id, byte arrays]]. `produced_by` has them deleted with the other results.
UNWIND $networks AS pair
MATCH (n) WHERE elementId(n) = pair[0]
UNWIND range(0, size(pair[1]) - 1) AS i
CREATE (n)-[:HAS_FOOTPRINT]->(:PathloomFootprint {
  dataset: n.dataset, produced_by: 'privacy', position: i, data: pair[1][i]})
