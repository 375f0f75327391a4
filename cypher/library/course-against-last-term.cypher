// How does a course differ from its last term?
// Its last term is the latest earlier course with the same code. The changes that rest on the most steps
// come first. This describes: `pathloom compare` tests whether two terms differ by more than chance.
// $dataset dataset: The dataset.
// $split split = "default": A network made by `pathloom network` with --by course.
// $course course: The course's id or name.
// $same fact = "code": The column of the table of courses that stays the same from term to term.
// $limit count = 20: The most rows to return.
// Needs: transitions, courses
MATCH (now:Network {dataset: $dataset, split: $split, course: $course})-[:OF_COURSE]->(course)
MATCH (before:Network {dataset: $dataset, split: $split})-[:OF_COURSE]->(earlier)
WHERE earlier['attr_' + $same] = course['attr_' + $same] AND earlier.first_day < course.first_day
WITH now, before ORDER BY earlier.first_day DESC LIMIT 1
UNWIND [before, now] AS n
MATCH (n)-[:HAS_STATE]->(s)-[e:TRANSITION]->(t)
WITH now, before, s.name AS source, t.name AS target,
     sum(CASE n WHEN before THEN e.count ELSE 0 END) AS count_before,
     sum(CASE n WHEN now THEN e.count ELSE 0 END) AS count_now
MATCH (before)-[:HAS_STATE]->(was {name: source}), (now)-[:HAS_STATE]->(is {name: source})
WITH *, CASE WHEN was.count_out > 0 THEN toFloat(count_before) / was.count_out END AS p_before,
     CASE WHEN is.count_out > 0 THEN toFloat(count_now) / is.count_out END AS p_now
RETURN before.course AS last_term, source, target, p_before, p_now, p_now - p_before AS change, count_before,
       count_now
ORDER BY coalesce(abs(change), 0) * sqrt(1.0 * was.count_out * is.count_out / (was.count_out + is.count_out)) DESC,
         source, target LIMIT $limit
