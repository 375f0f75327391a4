// Make all writers wait. This is never committed: creating an index locks the label PathloomFence, and each
// transaction of a writer begins by writing to such a node, even for a dataset that does not exist yet.
CREATE INDEX pause_for_pathloom_dump FOR (fence:PathloomFence) ON (fence.paused)
