// Pair i joins the nodes $source[i] and $target[i]. $lists: [{name, values}] of its records.
UNWIND range(0, size($source) - 1) AS i
MATCH (a) WHERE elementId(a) = $source[i]
MATCH (b) WHERE elementId(b) = $target[i]
CREATE (a)-[contact:CONTACT {count: $count[i], on_time: $on_time[i]}]->(b)
FOREACH (list IN $lists | SET contact[list.name] = list.values[i])
RETURN count(*) AS written
