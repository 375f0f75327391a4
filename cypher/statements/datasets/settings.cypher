// Set properties of a dataset that change no event, so that nothing becomes stale.
MATCH (d:Dataset {name: $dataset})
SET d += $settings
