"""Seeded tables and queries for bench/plans."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from postgres import quote_literal

# Every source has the columns id (unique), k (few values), u (about 4 rows a value), v and note.
TABLES = ("analyzed", "indexed", "unanalyzed", "grown", "shrunk", "partitioned", "documents")
INDEXED = ("indexed", "grown", "shrunk", "partitioned")
FILES = ("file", "analyzed_file", "mixed")
BOUNDS = ("n = 1", "n = 1", "n <= 1", "n <= 3", "n = 2", "n BETWEEN 2 AND 5", "true")


@dataclass(frozen=True)
class Query:
    shape: str
    sql: str  # It may use $1, an id near the end of the source.


def build_schema(row_count: int, seed: int, directory: Path) -> str:
    """Return the SQL that creates the sources.  The server must be able to write to directory."""
    path, archive_path = (
        quote_literal(str(directory / name)) for name in ("rows.csv", "archive.csv")
    )
    copies = "".join(
        f"CREATE UNLOGGED TABLE {name} (LIKE analyzed) WITH (autovacuum_enabled = off);"
        for name in ("indexed", "unanalyzed", "grown", "shrunk", "documents")
    )
    partitions = "".join(
        f"CREATE UNLOGGED TABLE partition_{i} PARTITION OF partitioned"
        f" FOR VALUES FROM ({i * row_count // 4 + 1}) TO ({(i + 1) * row_count // 4 + 1});"
        for i in range(4)
    )
    columns = "(id int, k int, u int, v int, note text)"
    return f"""
        CREATE EXTENSION IF NOT EXISTS rownum;
        CREATE UNLOGGED TABLE analyzed AS
            SELECT i AS id, i % 50 AS k, i / 4 AS u, hashint4(i + {seed}) AS v, md5(i::text) AS note
            FROM generate_series(1, {row_count}) i;
        {copies}
        CREATE TABLE partitioned {columns} PARTITION BY RANGE (id);
        {partitions}
        INSERT INTO indexed TABLE analyzed;
        INSERT INTO unanalyzed TABLE analyzed;
        INSERT INTO shrunk TABLE analyzed;
        INSERT INTO partitioned TABLE analyzed;
        INSERT INTO grown SELECT * FROM analyzed WHERE id <= 100;
        INSERT INTO documents SELECT id, k, u, v, repeat(note, 500) FROM analyzed WHERE id <= 2000;

        COPY analyzed TO {path} (FORMAT csv, HEADER);
        COPY (SELECT -id AS id, k, u, v, note FROM analyzed LIMIT 100)
            TO {archive_path} (FORMAT csv, HEADER);
        CREATE FOREIGN TABLE file {columns} SERVER rownum OPTIONS (filename {path});
        CREATE FOREIGN TABLE analyzed_file {columns} SERVER rownum OPTIONS (filename {path});
        CREATE TABLE mixed {columns} PARTITION BY RANGE (id);
        CREATE UNLOGGED TABLE mixed_local PARTITION OF mixed FOR VALUES FROM (1) TO (MAXVALUE);
        INSERT INTO mixed TABLE analyzed;
        CREATE FOREIGN TABLE mixed_file PARTITION OF mixed DEFAULT
            SERVER rownum OPTIONS (filename {archive_path});

        {"".join(f"CREATE INDEX ON {name} (id);" for name in (*INDEXED, "mixed_local"))}
        {"".join(f"CREATE INDEX ON {name} (u);" for name in (*INDEXED, "mixed_local"))}
        CREATE UNLOGGED TABLE lookup AS SELECT i AS id FROM generate_series(1, 200) i;
        VACUUM ANALYZE analyzed, indexed, grown, shrunk, partitioned, documents, mixed, lookup;
        ANALYZE analyzed_file;

        -- These two keep statistics that are stale.
        INSERT INTO grown SELECT * FROM analyzed WHERE id > 100;
        DELETE FROM shrunk WHERE id % 100 <> 0;
    """


def generate_ranking(random: Random, sources: tuple[str, ...], condition: str = "true") -> str:
    """Return a parenthesized subquery with the source's columns and a number, n."""
    source = f"{random.choice(sources)} WHERE {condition}"
    partition = random.choice(["k", "u", "u", "id", "k, u"])
    order = random.choice(["v", "v DESC", "id DESC", "id, note", "note"])
    if random.random() < 0.2:
        return (
            f"(SELECT DISTINCT ON ({partition}) *, 1 AS n FROM {source}"
            f" ORDER BY {partition}, {order})"
        )
    function = random.choice(["row_number", "row_number", "rank", "dense_rank"])
    clause = "" if random.random() < 0.15 else f"PARTITION BY {partition} "
    bound = random.choice(BOUNDS)
    window = f"SELECT *, {function}() OVER ({clause}ORDER BY {order}) AS n FROM {source}"
    return f"(SELECT * FROM ({window}) numbered WHERE {bound})"


def generate_any(random: Random, condition: str = "true") -> str:
    return generate_ranking(random, TABLES + FILES, condition)


def generate_nested(random: Random) -> str:
    inner = f"(SELECT id, k, u, v + n AS v, note FROM {generate_any(random)} a) b"
    return f"SELECT sum(n) FROM {generate_ranking(random, (inner,))} c"


def generate_limit(random: Random) -> str:
    order = random.choice(["", "ORDER BY id", "ORDER BY u", "ORDER BY k", "ORDER BY v"])
    return f"SELECT * FROM {generate_any(random)} a {order} LIMIT {random.choice([1, 20, 1000])}"


def generate_join(random: Random) -> str:
    other = random.choice(["lookup", "indexed", "unanalyzed", generate_any(random)])
    kind = random.choice(["JOIN", "LEFT JOIN"])
    column = random.choice(["id", "u"])
    return f"SELECT sum(a.n) FROM {generate_any(random)} a {kind} {other} b ON b.id = a.{column}"


def generate_semijoin(random: Random) -> str:
    test = random.choice(["EXISTS", "NOT EXISTS"])
    other = random.choice(["lookup", "indexed", "analyzed"])
    return (
        f"SELECT sum(n) FROM {generate_any(random)} a"
        f" WHERE {test} (SELECT FROM {other} b WHERE b.id = a.id)"
    )


def generate_lateral(random: Random) -> str:
    condition = random.choice(["u = o.id", "id < o.id / 20", "id BETWEEN o.id AND o.id + 9"])
    count = random.choice([20, 200]) if "<" in condition else random.choice([200, 5000])
    return (
        f"SELECT sum(n) FROM generate_series(1, {count}) o (id),"
        f" LATERAL {generate_ranking(random, INDEXED, condition)} a"
    )


def generate_subplan(random: Random) -> str:
    ranking = generate_ranking(random, INDEXED, random.choice(["u = o.id", "id <= o.id"]))
    return f"SELECT sum((SELECT sum(n) FROM {ranking} a)) FROM lookup o"


def generate_rescan(random: Random) -> str:
    """The outer side is estimated at one row, so the inner side is not materialized."""
    return (
        f"SELECT sum(n) FROM lookup o LEFT JOIN {generate_any(random, 'id % 100 = 0')} a"
        " ON a.id >= o.id WHERE o.id + 0 = o.id"
    )


SHAPES: dict[str, Callable[[Random], str]] = {
    "scan": lambda random: f"SELECT id, n FROM {generate_any(random)} a",
    "aggregate": lambda random: f"SELECT k, sum(n) FROM {generate_any(random)} a GROUP BY k",
    "parameter": lambda random: f"SELECT sum(n) FROM {generate_any(random, 'id >= $1')} a",
    "nested": generate_nested,
    "exists": lambda random: f"SELECT EXISTS (SELECT FROM {generate_any(random)} a WHERE n > 0)",
    "limit": generate_limit,
    "join": generate_join,
    "semijoin": generate_semijoin,
    "lateral": generate_lateral,
    "subplan": generate_subplan,
    "rescan": generate_rescan,
}


def generate_queries(seed: int, count: int, shapes: list[str]) -> Iterator[Query]:
    """Yield count queries, cycling through shapes."""
    random = Random(seed)
    for index in range(count):
        shape = shapes[index % len(shapes)]
        yield Query(shape, SHAPES[shape](random))
