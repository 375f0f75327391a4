// Held in an open transaction that never commits, so the server frees it when its holder dies.
MERGE (lock:PathloomLock {dataset: $dataset})
SET lock.token = $token
