// Turn staged nodes into the dataset's new actors. $actors: [{staged, properties}].
MATCH (d:Dataset {name: $dataset})
UNWIND $actors AS row
MATCH (a:PathloomStaged) WHERE elementId(a) = row.staged
REMOVE a:PathloomStaged
SET a:Actor, a += row.properties, a.changed_in = d.revision
CREATE (d)-[:HAS_ACTOR]->(a)
RETURN count(*) AS done
