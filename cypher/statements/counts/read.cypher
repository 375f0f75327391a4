MATCH (:Dataset {name: $dataset})-[:HAS_COUNTS]->(part:PathloomCounts {grain: $grain, week: $week})
RETURN part.data AS data
