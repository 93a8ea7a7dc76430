"""The jobs in DuckDB and in Polars, each in every form that may be its fastest.

Each method of a peer yields its implementations of one interface, if it has that interface.
"""

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import duckdb
import polars as pl

from datasets import Table
from jobs import (
    AGGREGATES,
    Job,
    build_checksum_query,
    build_in_place_merge,
    build_ordered_query,
    build_unordered_query,
)
from postgres import Measurement, quote_literal

Row = tuple[object, ...]
Implementation = Callable[[], Measurement]
Engine = Literal["streaming", "in-memory"]

DUCKDB_TOP = """SELECT department, unnest(best, recursive := true),
       generate_subscripts(best, 1) AS row_number
FROM (SELECT department, max_by({employee: employee, salary: salary}, salary, 3) AS best
      FROM staff GROUP BY department)"""
DUCKDB_COLLATIONS = {"": "", "en-US-x-icu": " COLLATE en_us"}
POLARS_TYPES = {
    "text": pl.String(),
    "integer": pl.Int32(),
    "bigint": pl.Int64(),
    "numeric(12,2)": pl.Decimal(12, 2),
    "timestamp": pl.String(),
    "uuid": pl.String(),
}
POLARS_ENGINES: tuple[Engine, ...] = ("streaming", "in-memory")
TIME_FORMAT = "%Y-%m-%d %H:%M:%S"


def measure_call(work: Callable[[], Row]) -> Measurement:
    start = time.perf_counter()
    row = work()
    return Measurement("|".join(map(str, row)), time.perf_counter() - start)


def measure_then_check(work: Callable[[], object], check: Callable[[], Row]) -> Measurement:
    seconds = measure_call(lambda: (work(),)).seconds
    return Measurement(measure_call(check).answer, seconds)


def measure_peer(implementations: Iterable[Implementation], runs: int) -> list[Measurement]:
    """Run each implementation once, and the fastest one `runs` - 1 more times."""
    tried = [(implementation(), implementation) for implementation in implementations]
    if not tried:
        return []
    _, fastest = min(tried, key=lambda trial: trial[0].seconds)
    return [first for first, _ in tried] + [fastest() for _ in range(runs - 1)]


def get_file_pattern(table: Table) -> str:
    return str(table.path / "*" if table.path.is_dir() else table.path)


@contextmanager
def open_scratch_file(name: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as directory:
        yield Path(directory) / name


@dataclass(frozen=True)
class Peer:
    job: Job
    tables: Mapping[str, Table]
    output: str = "any"

    @property
    def first(self) -> Table:
        return self.tables[self.job.inputs[0]]


class DuckDB(Peer):
    def select(self) -> Iterator[Implementation]:
        connection = self._connect()
        for sql in self._generate_queries():
            yield partial(measure_call, partial(self._compute_checksum, connection, sql))

    def copy(self) -> Iterator[Implementation]:
        def run(sql: str) -> Measurement:
            with open_scratch_file("result.csv") as path, self._connect() as connection:
                return measure_then_check(
                    lambda: connection.execute(
                        f"COPY ({sql}) TO {quote_literal(str(path))} (HEADER)"
                    ),
                    lambda: self._compute_checksum(connection, f"FROM {quote_literal(str(path))}"),
                )

        return (partial(run, sql) for sql in self._generate_queries())

    def create(self) -> Iterator[Implementation]:
        for sql in self._generate_queries():
            yield partial(self._store, "", f"CREATE TABLE stored AS {sql}")

    def upsert(self) -> Iterator[Implementation]:
        fill = (
            "CREATE TABLE stored AS FROM target;"
            " ALTER TABLE stored ADD PRIMARY KEY (customer_id); CHECKPOINT"
        )
        for latest in self._build_latest_queries():
            for statement in (
                f"INSERT OR REPLACE INTO stored {latest}",
                f"MERGE INTO stored USING ({latest}) AS latest USING (customer_id)"
                " WHEN MATCHED THEN UPDATE SET name = latest.name, plan = latest.plan,"
                " updated_at = latest.updated_at WHEN NOT MATCHED THEN INSERT",
            ):
                yield partial(self._store, fill, statement)

    def attach(self) -> Iterator[Implementation]:
        connection = duckdb.connect()
        sql = f"FROM read_csv({quote_literal(get_file_pattern(self.first))}, sample_size = -1)"
        yield partial(
            measure_then_check,
            lambda: connection.execute(f"DESCRIBE {sql}").fetchall(),
            lambda: self._compute_checksum(connection, sql),
        )

    def _store(self, fill: str, statement: str) -> Measurement:
        """Write to a database on disk, as PostgreSQL does."""
        with open_scratch_file("bench.duckdb") as path, self._connect(str(path)) as connection:
            connection.execute(fill)
            return measure_then_check(
                lambda: connection.execute(statement),
                lambda: self._compute_checksum(connection, "FROM stored"),
            )

    def _connect(self, database: str = ":memory:") -> duckdb.DuckDBPyConnection:
        connection = duckdb.connect(database)
        connection.execute("SET enable_progress_bar = false")
        for name in self.job.inputs:
            table = self.tables[name]
            types = ", ".join(f"{column.name}: '{column.type}'" for column in table.columns)
            values = ", ".join(
                f"{c.name}{DUCKDB_COLLATIONS[c.collation]} AS {c.name}" for c in table.columns
            )
            connection.execute(
                f"CREATE VIEW {name} AS SELECT {values}"
                f" FROM read_csv({quote_literal(get_file_pattern(table))},"
                " auto_detect = false, header = true, quote = '\"', escape = '\"',"
                f" columns = {{{types}}})"
            )
        return connection

    def _compute_checksum(self, connection: duckdb.DuckDBPyConnection, sql: str) -> Row:
        query = build_checksum_query(sql, self.first, self.job).replace("octet_length", "strlen")
        return tuple(connection.execute(query).fetchall()[0])

    def _build_latest_queries(self) -> tuple[str, ...]:
        key, order = self.job.key, self.job.order
        names = [column.name for column in self.first.columns]
        if self.output == "input":
            names.append("line")
        special = {name: name for name in key} | {order: f"max({order})"}
        values = ", ".join(f"{n}: {special.get(n, f'arg_max({n}, {order})')}" for n in names)
        listed = ", ".join(key)
        number = f"row_number() OVER (PARTITION BY {listed} ORDER BY {order} DESC)"
        return f"FROM batch QUALIFY {number} = 1", f"SELECT {values} FROM batch GROUP BY {listed}"

    def _generate_queries(self) -> Iterator[str]:
        idioms: Iterable[str] = ()
        if self.job.name == "top":
            idioms = (DUCKDB_TOP,)
        elif self.job.name == "latest":
            idioms = self._build_latest_queries()
        elif self.job.name == "merge" and self.output == "input":
            idioms = map(build_in_place_merge, self._build_latest_queries())
        elif self.job.name == "merge":
            idioms = (
                f"""WITH latest AS MATERIALIZED ({latest})
                FROM latest UNION ALL FROM target ANTI JOIN latest USING (customer_id)"""
                for latest in self._build_latest_queries()
            )
        # PostgreSQL names a window function's column by itself.
        plain = build_unordered_query(self.job, self.output).replace(
            "row_number() OVER", "row_number: row_number() OVER"
        )
        return (build_ordered_query(sql, self.job, self.output) for sql in (plain, *idioms))


class Polars(Peer):
    def select(self) -> Iterator[Implementation]:
        def run(result: pl.LazyFrame, engine: Engine) -> Row:
            if self.output != "any":
                # The optimizer drops a sort that only aggregates follow.
                result = result.collect(engine=engine).lazy()
            return self._compute_checksum(result, engine)

        for result in self._build_ordered_results():
            for engine in POLARS_ENGINES:
                yield partial(measure_call, partial(run, result, engine))

    def copy(self) -> Iterator[Implementation]:
        def run(result: pl.LazyFrame, engine: Engine) -> Measurement:
            with open_scratch_file("result.csv") as path:
                return measure_then_check(
                    lambda: result.sink_csv(path, datetime_format=TIME_FORMAT, engine=engine),
                    lambda: self._compute_checksum(pl.scan_csv(path, try_parse_dates=True)),
                )

        for result in self._build_ordered_results():
            for engine in POLARS_ENGINES:
                yield partial(run, result, engine)

    def attach(self) -> Iterator[Implementation]:
        def run() -> Measurement:
            rows = pl.scan_csv(
                get_file_pattern(self.first), infer_schema_length=None, try_parse_dates=True
            )
            return measure_then_check(rows.collect_schema, lambda: self._compute_checksum(rows))

        yield run

    def _scan(self, name: str) -> pl.LazyFrame:
        table = self.tables[name]
        schema = {column.name: POLARS_TYPES[column.type] for column in table.columns}
        rows = pl.scan_csv(get_file_pattern(table), schema=schema).with_columns(
            pl.col(column.name).str.to_datetime(TIME_FORMAT, cache=False)
            for column in table.columns
            if column.type == "timestamp"
        )
        if self.output == "input":
            start = self.job.get_first_line(name)
            return rows.with_row_index("line").with_columns(pl.col("line").cast(pl.Int64) + start)
        return rows

    def _build_ordered_results(self) -> list[pl.LazyFrame]:
        if any(column.collation for column in self.first.columns):
            return []  # Polars has no collations.
        results = self._build_results()
        if self.output == "any":
            return results
        order = self.job.sorted_by if self.output == "sorted" else ("line",)
        return [result.sort(order) for result in results]

    def _build_results(self) -> list[pl.LazyFrame]:
        rows = self._scan(self.job.inputs[-1])
        key, order = self.job.key, pl.col(self.job.order)
        if self.job.name == "scan":
            return [rows]
        if self.job.name == "number":
            rank, position = order.rank("ordinal"), pl.int_range(1, pl.len() + 1)
            if key:
                rank, position = rank.over(key), position.over(key)
            return [
                rows.with_columns(row_number=rank),
                rows.sort(order).with_columns(row_number=position),
            ]
        if self.job.name == "top":
            best = rows.group_by("department").agg(pl.all().top_k_by("salary", 3))
            number = pl.col("salary").rank("ordinal", descending=True).over("department")
            return [
                best.explode("employee", "salary").with_columns(row_number=number),
                rows.with_columns(row_number=number).filter(pl.col("row_number") <= 3),
            ]
        latest = [
            rows.group_by(key).agg(pl.all().get(order.arg_max())),
            rows.group_by(key).agg(pl.all().max_by(order)),
            rows.filter(order == order.max().over(key)),
        ]
        if self.job.name == "latest":
            return latest
        target = self._scan("target")
        if self.output == "input":
            # The batches have no NULL, so a NULL on that side means that there is no new row.
            values = [
                pl.coalesce(f"{c.name}_right", c.name).alias(c.name) for c in self.first.columns
            ]
            line = pl.coalesce("line", "line_right")
            return [target.join(new, on=key, how="full").select(*values, line) for new in latest]
        return [
            pl.concat([new, target.join(new, on=key, how="anti")], how="diagonal") for new in latest
        ]

    def _compute_checksum(self, result: pl.LazyFrame, engine: Engine = "streaming") -> Row:
        aggregates = [pl.len()]
        for column in self.first.columns:
            value = pl.col(column.name)
            if column.type in ("text", "integer"):
                value = (value.str.len_bytes() if column.type == "text" else value).cast(pl.Int64)
            if column.name == self.job.numbered_column:
                value *= pl.col("row_number")
            aggregates.append(getattr(value, AGGREGATES.get(column.type, "sum"))())
        return tuple(result.select(aggregates).collect(engine=engine).row(0))


PEERS: dict[str, type[DuckDB | Polars]] = {"DuckDB": DuckDB, "Polars": Polars}
VERSIONS = f"DuckDB {duckdb.__version__}, Polars {pl.__version__}"
