// Stop every writer that is under way, at its next transaction.
MATCH (fence:PathloomFence)
REMOVE fence.token
