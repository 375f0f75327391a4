// Never committed. A schema change locks its label, and every transaction of a writer begins by writing to
// a PathloomFence, so all of them wait, also those of a dataset that does not exist yet.
CREATE INDEX pause_for_pathloom_dump FOR (fence:PathloomFence) ON (fence.paused)
