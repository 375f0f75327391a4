// $periods: [[course, Monday, properties]] to create or update.
UNWIND $periods AS row
MATCH (course:Course {dataset: $dataset, id: row[0]})
MERGE (course)-[:HAS_PERIOD]->(period:Period {first_day: row[1]})
SET period += row[2]
