"""What applying a batch to a table costs, each as a ratio to a baseline.

The expected answer is always a hash of the table that file_fdw and native SQL leave.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from datasets import Dataset, Table
from postgres import Database, Measurement, quote_literal, select_best
from read_comparisons import MANY_FILES, Comparison, Parts, Scan, Workload
from variants import FILE_FDW_TABLES, ROWNUM_TABLES, Storage

SMALL_BATCH = 1_000
ARGUMENTS = "'{target}', 'batch', 'customer_id', 'updated_at'"
UPSERT = f"SELECT * FROM rownum.upsert({ARGUMENTS});"
INGEST = f"SELECT count(*) FROM rownum.ingest({ARGUMENTS});"

# psql sends and times statements that are joined by \; as one.
ON_CONFLICT = r"""INSERT INTO {target}
    SELECT DISTINCT ON (customer_id) * FROM {source} ORDER BY customer_id, updated_at DESC
    ON CONFLICT (customer_id) DO UPDATE
    SET name = excluded.name, plan = excluded.plan, updated_at = excluded.updated_at\;
SELECT 'done';"""
STAGE = r"""CREATE TEMPORARY TABLE staging (LIKE {target})\;
COPY staging FROM {path} (FORMAT csv, HEADER)\;
"""


@dataclass(frozen=True)
class Apply:
    """Apply a batch to a table with a primary key, which each run fills anew, and commit."""

    target: Table
    batch: Table
    statement: str
    storage: Storage = ROWNUM_TABLES
    parts: Parts | None = None  # The batch as it is read, if not in one file.

    @property
    def fill(self) -> str:
        name = self.target.name
        return (
            f"DROP TABLE IF EXISTS {name};\nCREATE TABLE {name} AS {self.target.query};\n"
            f"ALTER TABLE {name} ADD PRIMARY KEY (customer_id);\nVACUUM ANALYZE {name};\n"
            "CHECKPOINT;"
        )

    @property
    def attach(self) -> str:
        return self.storage.create([replace(self.batch, path=(self.parts or self.batch).path)])

    @property
    def check(self) -> str:
        return f"SELECT count(*), sum(hash_record_extended(t, 0)) FROM {self.target.name} AS t;"

    @property
    def detach(self) -> str:
        return self.storage.drop([self.batch])

    @property
    def script(self) -> str:
        return "\n".join((self.fill, self.attach, self.statement, self.check, self.detach))

    def prepare(self, database: Database, dataset: Dataset) -> str:
        dataset.generate(database, [self.batch])
        if self.parts:
            self.parts.generate()
        database.execute(self.fill)
        native = ON_CONFLICT.format(target=self.target.name, source=self.batch.name)
        script = f"BEGIN;\n{FILE_FDW_TABLES.create([self.batch])}\n{native}\n{self.check}"
        return database.execute(script).splitlines()[-1]

    def measure(self, database: Database) -> Measurement:
        database.execute(f"{self.fill}\n{self.attach}")
        return database.measure(self.statement, "", f"{self.check}\n{self.detach}")


class Probe(Apply):
    """Rolls back, so that a big table is filled only once."""

    def measure(self, database: Database) -> Measurement:
        return database.measure(self.statement, f"BEGIN;\n{self.attach}", self.check)


class Repeat(Apply):
    """Times the second of two calls."""

    @property
    def attach(self) -> str:
        return f"{super().attach}\n{self.statement}"


@dataclass(frozen=True)
class Fastest:
    """The fastest of several equivalent workloads."""

    implementations: tuple[Workload, ...]

    @property
    def script(self) -> str:
        return "\n-- or\n".join(implementation.script for implementation in self.implementations)

    def prepare(self, database: Database, dataset: Dataset) -> str:
        return self.implementations[0].prepare(database, dataset)

    def measure(self, database: Database) -> Measurement:
        return select_best(
            implementation.measure(database) for implementation in self.implementations
        )


def compare_upsert(dataset: Dataset, kind: type[Apply] = Apply) -> Comparison:
    target, batch = replace(dataset.tables["target"], name="customers"), dataset.tables["batch"]
    direct = ON_CONFLICT.format(target=target.name, source=batch.name)
    staged = (STAGE + ON_CONFLICT).format(
        target=target.name, source="staging", path=quote_literal(str(batch.path))
    )
    return Comparison(
        "upsert, against DISTINCT ON and ON CONFLICT, from file_fdw or a staging table",
        kind(target, batch, UPSERT.format(target=target.name)),
        Fastest(tuple(kind(target, batch, sql, FILE_FDW_TABLES) for sql in (direct, staged))),
        target_ratio=0.5,
    )


def compare_small_batch(dataset: Dataset) -> Comparison:
    def make_probe(name: str, rows: int) -> Probe:
        target, batch = dataset.make_scattered_changes(rows, SMALL_BATCH)
        return Probe(replace(target, name=name), batch, UPSERT.format(target=name))

    rows = max(2 * dataset.rows, 10)
    description = f"{SMALL_BATCH:,} rows into {rows:,}, against a tenth of that table"
    return Comparison(
        description, make_probe("big", rows), make_probe("small", rows // 10), target_ratio=2
    )


def make_ingest_workload(kind: type[Apply], dataset: Dataset, files: int) -> Apply:
    rows = files * max(dataset.rows // (5 * MANY_FILES), 1)
    tables = replace(dataset, rows=rows).tables
    target, batch = replace(tables["target"], name="customers"), tables["batch"]
    return kind(target, batch, INGEST.format(target=target.name), parts=Parts(batch, rows, files))


def choose_file_count(dataset: Dataset) -> int:
    return min(max(dataset.rows // 500, 10), MANY_FILES)


def compare_new_files(dataset: Dataset) -> Comparison:
    files = choose_file_count(dataset)
    many, few = (make_ingest_workload(Apply, dataset, count) for count in (files, files // 10))
    return Comparison(
        f"ingest of {files:,} files, against a tenth of them", many, few, target_ratio=10
    )


def compare_idle_ingest(dataset: Dataset) -> Comparison:
    files = choose_file_count(dataset)
    repeat = make_ingest_workload(Repeat, dataset, files)
    description = f"ingest with nothing new in {files:,} files, against a scan of them"
    return Comparison(description, repeat, Scan(repeat.batch, repeat.parts), target_ratio=1)


WRITE_COMPARISONS: dict[str, Callable[[Dataset], Comparison]] = {
    "upsert": compare_upsert,
    "small": compare_small_batch,
    "ingest": compare_new_files,
    "idle": compare_idle_ingest,
}
