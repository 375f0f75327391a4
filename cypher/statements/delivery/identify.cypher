MATCH (d:Dataset {name: $dataset})
SET d.delivery_id = coalesce(d.delivery_id, randomUUID())
