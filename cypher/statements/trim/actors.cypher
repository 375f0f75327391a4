// The actors with a session that reaches into a span of time, in some courses. Each condition may be null.
// $among maps the only ids to consider to true. An actor `stays` even with no events if the dataset has other
// data of theirs, or with $keep_facts any attribute, or if they are among $named.
MATCH (:Dataset {name: $dataset})-[:HAS_ACTOR]->(a)
WHERE ($among IS NULL OR $among[a.id]) AND EXISTS {
  MATCH (a)-[:HAS_SESSION]->(s)
  WHERE ($since IS NULL OR s.end >= $since) AND ($until IS NULL OR s.start < $until)
    AND ($courses IS NULL OR s[$course_key] IN $courses)
}
WITH a ORDER BY a.id
RETURN collect(a {
  .id, .sessions, .events,
  stays: EXISTS { (a)-[:HAS_RESPONSE|CONTACT|TIE|IN_NETWORK|ENROLLED]-() }
    OR a.id IN $named OR coalesce(a.plain_id, a.id) IN $named
    OR ($keep_facts AND any(key IN keys(a) WHERE key STARTS WITH 'attr_'))
}) AS actors
