// Create nodes or relationships, and return their ids in order.
// $nodes: [{labels, plain, coded}]. $relationships: [{start, end, type, plain, coded}].
// plain is a map of properties; coded is a list of {key, list, items}, as backup/export describes them.
CALL () {
  UNWIND $nodes AS row
  CREATE (n:$(row.labels))
  RETURN n AS entity, row
  UNION ALL
  UNWIND $relationships AS row
  MATCH (a) WHERE id(a) = row.start
  MATCH (b) WHERE id(b) = row.end
  CREATE (a)-[r:$(row.type)]->(b)
  RETURN r AS entity, row
}
SET entity = row.plain
FOREACH (property IN row.coded |
  FOREACH (values IN [[v IN property.items |
    CASE v[0]
      WHEN 'datetime' THEN datetime({
        datetime: datetime.fromepoch(v[1], v[2]), timezone: v[3]})
      WHEN 'localdatetime' THEN localdatetime(v[1])
      WHEN 'date' THEN date(v[1])
      WHEN 'localtime' THEN localtime(v[1])
      WHEN 'time' THEN time({time: localtime(v[1]), timezone: v[2]})
      WHEN 'duration' THEN duration({months: v[1], days: v[2], seconds: v[3], nanoseconds: v[4]})
      WHEN 'point' THEN point(
        CASE size(v) WHEN 4 THEN {srid: v[1], x: v[2], y: v[3]} ELSE {srid: v[1], x: v[2], y: v[3], z: v[4]} END)
    END]] |
    SET entity[property.key] = CASE WHEN property.list THEN values ELSE values[0] END))
RETURN collect(id(entity)) AS ids
