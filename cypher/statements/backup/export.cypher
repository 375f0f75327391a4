// Every node, or else every relationship, with its properties. $nodes: boolean.
// A head is [id, labels] or [start id, end id, type].
// The driver decodes times slowly and only for the years 1 to 9999, so times, durations and points leave
// as {list, items: [[type, part, ...], ...]}. No property can be a map, so nothing else looks like that.
// After one large value, every list of numbers is slow to read: see `sessions/pull.cypher`. So long sessions and
// sequences leave late, the shortest first, and the kinds of node that hold large values last.
WITH ['PathloomReceipt', 'PathloomCounts', 'PathloomFootprint', 'PathloomShown', 'PathloomMemo', 'PathloomStaged',
      'ReportFile', 'Recipe', 'Period'] AS bulky
CALL (bulky) {
  MATCH (n) WHERE $nodes AND none(label IN labels(n) WHERE label IN bulky)
    AND NOT coalesce(coalesce(n.length, size(n.offsets_us)) > 100, false)
  RETURN n AS entity, [id(n), labels(n)] AS head
  UNION ALL
  MATCH (n) WHERE $nodes AND none(label IN labels(n) WHERE label IN bulky)
  WITH n, coalesce(n.length, size(n.offsets_us)) AS length WHERE length > 100
  RETURN n AS entity, [id(n), labels(n)] AS head ORDER BY length
  UNION ALL
  MATCH (n) WHERE $nodes AND any(label IN labels(n) WHERE label IN bulky)
  RETURN n AS entity, [id(n), labels(n)] AS head
  UNION ALL
  MATCH (a)-[r]->(b) WHERE NOT $nodes
  RETURN r AS entity, [id(a), id(b), type(r)] AS head
}
WITH entity, head, keys(entity) AS keys
RETURN head, keys, [value IN [key IN keys | entity[key]] |
  CASE
    WHEN CASE WHEN value IS :: LIST<ANY> THEN value[0] ELSE value END IS :: STRING | INTEGER | FLOAT | BOOLEAN
    THEN value
    ELSE {list: value IS :: LIST<ANY>, items: [v IN CASE WHEN value IS :: LIST<ANY> THEN value ELSE [value] END |
      CASE
        WHEN v IS :: ZONED DATETIME THEN ['datetime', v.epochSeconds, v.nanosecond, v.timezone]
        WHEN v IS :: LOCAL DATETIME THEN ['localdatetime', toString(v)]
        WHEN v IS :: DATE THEN ['date', toString(v)]
        WHEN v IS :: LOCAL TIME THEN ['localtime', toString(v)]
        WHEN v IS :: ZONED TIME THEN ['time', toString(localtime(v)), v.timezone]
        WHEN v IS :: DURATION THEN ['duration', v.months, v.days, v.seconds, v.nanosecondsOfSecond]
        WHEN v IS :: POINT THEN ['point', v.srid, v.x, v.y] + CASE WHEN v.srid IN [4979, 9157] THEN [v.z] ELSE [] END
        ELSE v
      END]}
  END] AS values
