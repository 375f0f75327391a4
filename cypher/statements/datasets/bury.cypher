UNWIND $digests AS digest
CREATE (:Tombstone {dataset: $dataset, kind: $kind, digest: digest})
