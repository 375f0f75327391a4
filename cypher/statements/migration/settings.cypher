// Set properties of a dataset without raising its revision, as its data are the same.
MATCH (d:Dataset {name: $dataset})
SET d += $settings
