// What one job file remembers of its last run. `produced_by` has it swept with a dropped dataset.
MATCH (d:Dataset {name: $dataset})
MERGE (d)-[:HAS_MEMO]->(memo:PathloomMemo {name: $name})
SET memo.dataset = $dataset, memo.produced_by = 'run', memo.data = $data
