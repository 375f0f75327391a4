// $courses: [[id, properties]], from a table of courses.
UNWIND $courses AS row
MATCH (course:Course {dataset: $dataset, id: row[0]})
SET course += row[1], course.listed = true
