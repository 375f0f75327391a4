// The weeks of the courses $courses, as [Monday, whether it has events].
UNWIND $courses AS id
MATCH (:Course {dataset: $dataset, id: id})-[:HAS_PERIOD]->(period)
RETURN id AS course, collect([period.first_day, period.events + period.staff_events > 0]) AS weeks
