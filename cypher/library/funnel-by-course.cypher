// How many learners of each course get through a series of states?
// A learner reaches a step by visiting the states up to it in that order, with anything between them and in
// any of their sessions. `share` is of all who were active in the course.
// $dataset dataset: The dataset.
// $split split = "default": A network made by `pathloom network` with --by course.
// $states states: The states in order, as the network's state map names them.
// $course course = "": Only this course, by its id or name.
// Needs: courses, expansion, order
MATCH (n:Network {dataset: $dataset, split: $split, expanded: true}) WHERE n.course IS NOT NULL AND $course IN ['', n.course]
MATCH (n)-[:USES]->(q)<-[:HAS_SEQUENCE]-(a)
WITH n, a, [state IN q.states WHERE state IN $states] AS visits ORDER BY q.start, q.index
WITH n, a, collect(visits) AS sequences
WITH n, reduce(done = 0, visits IN sequences |
          reduce(next = done, state IN visits | CASE state WHEN $states[next] THEN next + 1 ELSE next END)) AS reached
UNWIND range(1, size($states)) AS step
WITH n, step, count(CASE WHEN reached >= step THEN 1 END) AS actors, count(*) AS active
RETURN n.course AS course, n.course_name AS name, step, $states[step - 1] AS state, actors,
       toFloat(actors) / active AS share
ORDER BY n.position, step
