// Locks the fence before reading it, so the token cannot change until this transaction ends.
MATCH (fence:PathloomFence {dataset: $dataset})
SET fence.held = true
REMOVE fence.held
RETURN fence.token = $token AS ours
