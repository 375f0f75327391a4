// Which courses are most alike?
// `similarity` is the share of their steps that two courses have in common: 1 if each edge has the same share
// of both, and 0 if they share no edge. Two terms of one course, which have the same code, are no pair.
// $dataset dataset: The dataset.
// $split split = "default": A network made by `pathloom network` with --by course.
// $course course = "": Only the pairs that have this course, by its id or name.
// $limit count = 20: The most rows to return.
// Needs: transitions, courses
MATCH (n:Network {dataset: $dataset, split: $split})-[:OF_COURSE]->(course)
MATCH (n)-[:HAS_STATE]->(s)-[e:TRANSITION]->(t)
WITH n, course.attr_code AS code, collect([s.name, t.name, e.count]) AS edges, toFloat(sum(e.count)) AS steps
UNWIND edges AS edge
WITH edge[0..2] AS ends, collect({n: n, id: n.course, code: code, share: edge[2] / steps}) AS takers
UNWIND [one IN takers WHERE $course IN ['', one.id]] AS a
UNWIND [one IN takers WHERE (one.id > a.id OR $course <> '' AND one.id < a.id) AND coalesce(one.code <> a.code, true)] AS b
WITH a.n AS first, b.n AS second, sum(CASE WHEN a.share < b.share THEN a.share ELSE b.share END) AS similarity
RETURN first.course AS course, first.course_name AS name, second.course AS other_course,
       second.course_name AS other_name, similarity
ORDER BY similarity DESC, course, other_course LIMIT $limit
