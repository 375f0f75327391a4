// Delete some of what an unfinished restore left: relationships while there are any, then nodes.
// $most: integer.
CALL () {
  MATCH ()-[r]->() WITH r LIMIT $most DELETE r RETURN count(*) AS relationships
}
CALL (relationships) {
  MATCH (n:!PathloomRestore) WHERE relationships = 0 WITH n LIMIT $most DELETE n RETURN count(*) AS nodes
}
RETURN relationships + nodes AS deleted
