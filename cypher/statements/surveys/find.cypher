MATCH (:Dataset {name: $dataset})-[:HAS_SURVEY]->(survey)
RETURN properties(survey) AS survey
