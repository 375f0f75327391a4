// Wait until every index is usable.
CALL db.awaitIndexes(3600)
