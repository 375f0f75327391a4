// Course $course
// A course, with its weeks and its networks
MATCH path = (:Course {dataset: $dataset, name: $course})-[:HAS_PERIOD|OF_COURSE]-()
RETURN path
