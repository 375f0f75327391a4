// How many people were active each week?
// It reads the log as it was loaded. A session counts in the week in which it began, on the dataset's clock.
// $dataset dataset: The dataset.
// $course course = "": Only the sessions in this course, by its id or name.
// Needs: times
MATCH (d:Dataset {name: $dataset})-[:HAS_ACTOR]->(a)-[:HAS_SESSION]->(s)
WHERE $course = '' OR s['key_' + d.course_column] = $course
RETURN date.truncate('week', s.start) AS week, count(DISTINCT a) AS actors, count(s) AS sessions,
       sum(s.length) AS events
ORDER BY week
