// Which Load each receipt belongs to. With $actors, a map from ids to true: only those that name one of them.
MATCH (:Dataset {name: $dataset})-[:HAS_RECEIPT]->(receipt)
WHERE $actors IS NULL OR any(id IN receipt.actors WHERE $actors[id])
RETURN elementId(receipt) AS handle, receipt.revision AS revision, receipt.digest AS digest
