// Add tombstones to a dataset, which keep what they stand for out of later loads.
UNWIND $digests AS digest
CREATE (:Tombstone {dataset: $dataset, kind: $kind, digest: digest})
