// Hide the whole dataset at once, for the sweep to delete. Forgotten actors stay forgotten, under its key.
// The fence outlasts all else of it, so the mark there tells later commands that a sweep is due.
MATCH (d:Dataset {name: $dataset})
CALL (d) {
  MATCH (d)-[:HAS_ACTOR|HAS_COURSE|HAS_LOAD|HAS_NETWORK|HAS_COMPARISON|HAS_MODEL|HAS_EDITION]->(part)
  REMOVE part:Actor:Course:Load:Network:Comparison:Model:Edition
  SET part:PathloomStaged, part.dataset = $dataset
}
CALL (d) {
  MATCH (d)-[:HAS_SOURCE]->(source:Source)
  DETACH DELETE source
}
CALL () {
  MATCH (t:Tombstone {dataset: $dataset}) WHERE t.kind <> 'actor'
  DELETE t
}
CALL (d) {
  MATCH (t:Tombstone {dataset: $dataset, kind: 'actor'}) WHERE t.key_fingerprint IS NULL
  SET t.key_fingerprint = d.key_fingerprint
}
CALL () {
  MATCH (fence:PathloomFence {dataset: $dataset})
  SET fence.dropped = true
}
REMOVE d:Dataset
SET d:PathloomStaged, d.dataset = $dataset
