"""A graph such as an analyst might add beside Pathloom's, with every kind of value, name and index."""

from support.servers import cypher

VALUES = [
    # The same half hour twice, as the clocks go back.
    "datetime('2020-10-25T02:30:00.123456789+02:00[Europe/Berlin]')",
    "datetime('2020-10-25T02:30:00.123456789+01:00[Europe/Berlin]')",
    "datetime({year: 1800, timezone: 'Europe/Berlin'})",
    "datetime({year: 999999, timezone: '+05:30:15'})",
    "datetime('1969-01-01T01:01:01.000000007Z')",
    "datetime({epochSeconds: 5, timezone: 'UTC'})",
    "localdatetime('+10000-01-01T00:00')",
    "date('-0044-03-15')",
    "time('01:02:03.000000004-02:00')",
    "localtime('00:00')",
    "duration({months: -1, days: 3, seconds: -1, nanoseconds: 5})",
    "duration({seconds: 9007199254740993, nanoseconds: 1})",
    "point({x: 1, y: 0.1})",
    "point({x: 1, y: 2, z: 3})",
    "point({latitude: 1, longitude: 2})",
    "point({latitude: 1, longitude: 2, height: 3})",
    "0.0 / 0.0",
    "-1 / 0.0",
    "-0.0",
    "1.0",
    "5e-324",
    "9223372036854775807",
    "true",
    "''",
    r"'2020-01-01 \u0000 \n 😀 `'",
]
BYTES = b"\x00\x80\xff"
SCHEMA = [
    "CONSTRAINT `one``each` FOR (n:`Odd ``label`) REQUIRE (n.n, n.`a key`) IS UNIQUE",
    "CONSTRAINT one_link FOR ()-[r:LINK]-() REQUIRE r.id IS UNIQUE",
    "FULLTEXT INDEX words FOR (n:Note|Memo) ON EACH [n.text] "
    "OPTIONS {indexConfig: {`fulltext.analyzer`: 'english'}}",
    "VECTOR INDEX near FOR (n:Note) ON n.embedding "
    "OPTIONS {indexConfig: {`vector.dimensions`: 3, `vector.similarity_function`: 'euclidean'}}",
    "POINT INDEX places FOR (n:Note) ON n.place",
    "TEXT INDEX remarks FOR ()-[r:LINK]-() ON r.text",
    r"INDEX escaped FOR (n:`a\u005Cu0060b`) ON n.x",
]


def add_analysts_graph(database):
    for rule in SCHEMA:
        cypher(database, f"CREATE {rule}")
    cypher(
        database,
        f"""WITH [{", ".join(VALUES)}] AS values
        UNWIND range(0, size(values) - 1) AS n
        WITH n, values[n] AS v
        CREATE (a:`Odd ``label`:Second {{n: n, `a key`: v, list: [v, v]}})
        CREATE (a)-[:`odd ``type` {{value: v, list: [v]}}]->({{n: n}})""",
    )
    cypher(
        database,
        """CREATE (a:Note {text: 'running notes', bytes: $bytes, no_bytes: $none, nothing: []}), (b)
        CREATE (a)-[:LINK]->(b), (a)-[:LINK]->(b), (a)-[:LINK {id: 1}]->(a), (:Dataset {name: 'not ours'})""",
        bytes=BYTES,
        none=b"",
    )


def assert_analysts_graph_works(database):
    """What comparing rendered values cannot show: bytes are bytes, and the indexes are filled."""
    found = "CALL db.index.fulltext.queryNodes('words', 'run') YIELD node RETURN node.bytes, node.no_bytes"
    assert cypher(database, found) == [{"node.bytes": BYTES, "node.no_bytes": b""}]
