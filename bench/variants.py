"""The variants of a job: how its rows are stored, and the SQL that is sent."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from datasets import Dataset, Table
from jobs import LATEST, NUMBER, TOP, Job, build_checksum_query
from postgres import quote_literal


@dataclass(frozen=True)
class Storage:
    """A kind of table that holds the rows of a file."""

    kind: str
    definition: str  # Follows the column list; {name} and {path} stand for the table's.
    prerequisites: tuple[str, ...] = ()

    def create(self, tables: Sequence[Table]) -> str:
        statements = list(self.prerequisites)
        for table in tables:
            columns = ", ".join(column.definition for column in table.columns)
            definition = self.definition.format(
                name=table.name, path=quote_literal(str(table.path))
            )
            statements.append(f"CREATE {self.kind} {table.name} ({columns}){definition}")
        return "\n".join(statements)

    def drop(self, tables: Sequence[Table]) -> str:
        return f"DROP {self.kind} {', '.join(table.name for table in tables)};"


def make_foreign_storage(server: str, *prerequisites: str, options: Sequence[str] = ()) -> Storage:
    names = {option.split()[0] for option in options}
    defaults = [each for each in ("format 'csv'", "header 'true'") if each.split()[0] not in names]
    listed = ", ".join(("filename {path}", *defaults, *options))
    return Storage("FOREIGN TABLE", f"\n    SERVER {server} OPTIONS ({listed});", prerequisites)


FILE_FDW_TABLES = make_foreign_storage(
    "file_fdw",
    "CREATE EXTENSION IF NOT EXISTS file_fdw;",
    "CREATE SERVER IF NOT EXISTS file_fdw FOREIGN DATA WRAPPER file_fdw;",
)
CREATE_ROWNUM = "CREATE EXTENSION IF NOT EXISTS rownum;"
ROWNUM_TABLES = make_foreign_storage("rownum", CREATE_ROWNUM)
# The peers compare text by its bytes, and take the memory that they need.
PEER_SETTINGS = "SET work_mem = '1GB';"
PEER_COLLATION = "C"
ORDINARY_TABLES = Storage(
    "TABLE", ";\nCOPY {name} FROM {path} (FORMAT csv, HEADER);\nVACUUM ANALYZE {name};"
)


@dataclass(frozen=True)
class Variant:
    name: str
    storage: Storage
    build_sql: Callable[[Job], str | None]  # None where it does not take part.
    baseline: str = "file_fdw"  # The variant that its speedup is measured against.
    preamble: str = ""  # Sent before the query on the same connection, and not timed.

    def supports(self, job: Job) -> bool:
        return self.build_sql(job) is not None

    def build_query(self, job: Job, dataset: Dataset) -> str:
        return build_checksum_query(str(self.build_sql(job)), dataset.tables[job.inputs[0]], job)


def group_by_storage(variants: Iterable[Variant], job: Job) -> dict[Storage, list[Variant]]:
    """Those that run the job, grouped so that each kind of table is filled once."""
    groups: dict[Storage, list[Variant]] = {}
    for variant in variants:
        if variant.supports(job):
            groups.setdefault(variant.storage, []).append(variant)
    return groups


def build_function_call(job: Job, output: str) -> str | None:
    return job.function_sql and job.function_sql.format(output=output)


def build_window_query(job: Job) -> str | None:
    return job.plain_sql if job in (NUMBER, TOP, LATEST) else None


FILE_FDW = Variant("file_fdw", FILE_FDW_TABLES, lambda job: job.plain_sql)

VARIANTS = {
    variant.name: variant
    for variant in (
        FILE_FDW,
        Variant("rownum-sql", ROWNUM_TABLES, lambda job: job.plain_sql),
        Variant("rownum-any", ROWNUM_TABLES, lambda job: build_function_call(job, "any")),
        Variant("rownum-sorted", ROWNUM_TABLES, lambda job: build_function_call(job, "sorted")),
        Variant("table", ORDINARY_TABLES, build_window_query, baseline="table"),
        Variant(
            "table-rownum",
            ORDINARY_TABLES,
            build_window_query,
            baseline="table",
            preamble="LOAD 'rownum';",
        ),
    )
}
