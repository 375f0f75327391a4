MATCH (:Dataset {name: $dataset})-[:HAS_ACTOR]->(a)
RETURN collect(DISTINCT a['attr_' + $name]) AS values
