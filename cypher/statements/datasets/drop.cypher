// Hide the whole dataset at once, for the sweep to delete. Forgotten actors stay forgotten.
MATCH (d:Dataset {name: $dataset})
CALL (d) {
  MATCH (d)-[:HAS_ACTOR|HAS_LOAD|HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]->(part)
  REMOVE part:Actor:Load:Network:Comparison:Model
  SET part:PathloomStaged, part.dataset = $dataset
}
CALL () {
  MATCH (t:Tombstone {dataset: $dataset}) WHERE t.kind <> 'actor'
  DELETE t
}
REMOVE d:Dataset
SET d:PathloomStaged, d.dataset = $dataset
