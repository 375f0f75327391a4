// Waits for any commit of an earlier writer that is still landing, and shuts out the ones to come.
MERGE (fence:PathloomFence {dataset: $dataset})
SET fence.token = $token
WITH fence
OPTIONAL MATCH (d:Dataset {name: $dataset})
RETURN d.format_version AS format_version
