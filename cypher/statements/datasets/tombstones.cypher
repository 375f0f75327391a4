MATCH (t:Tombstone {dataset: $dataset, kind: $kind})
RETURN collect(t.digest) AS digests
