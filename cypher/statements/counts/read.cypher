MATCH (:Dataset {name: $dataset})-[:HAS_COUNTS]->(part:PathloomCounts {grain: $grain}) WHERE part.week IN $weeks
RETURN part.data AS data ORDER BY part.week
