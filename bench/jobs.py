"""The jobs, each written in plain SQL and with rownum's functions."""

from collections.abc import Sequence
from dataclasses import dataclass

from datasets import Column, Table

AGGREGATES = {"timestamp": "max", "uuid": "count"}  # For the types that have no sum.
BATCH_COLUMNS = ("customer_id", "name", "plan", "updated_at")


@dataclass(frozen=True)
class Job:
    name: str
    inputs: tuple[str, ...]  # The result has the columns of the first.
    plain_sql: str
    function_sql: str | None = None  # {output} stands for that argument.
    numbered_column: str | None = None  # Set where the result also has row_number.
    key: tuple[str, ...] = ()
    order: str = ""  # The column that ranks the rows of a key.

    @property
    def sorted_by(self) -> tuple[str, ...]:
        """The order of output => 'sorted'."""
        return (*self.key, "row_number") if self.numbered_column else self.key

    def get_first_line(self, table: str) -> int:
        """Where the numbers of an input's lines start, so that they follow those before it."""
        return self.inputs.index(table) << 32


def build_summand(column: Column) -> str:
    forms = {"text": "octet_length({})", "date": "({} - date '2000-01-01')"}
    return forms.get(column.type, "{}").format(column.name)


def build_checksum(table: Table, numbered_column: str | None = None) -> str:
    """Cheap aggregates over every column, which a wrong number or a wrong latest row changes."""
    aggregates = ["count(*)"]
    for column in table.columns:
        value = build_summand(column)
        if column.name == numbered_column:
            value = f"row_number * {value}"
        aggregates.append(f"{AGGREGATES.get(column.type, 'sum')}({value})")
    return ", ".join(aggregates)


def build_checksum_query(sql: str, table: Table, job: Job) -> str:
    """The query for the checksum of a job's result."""
    return f"SELECT {build_checksum(table, job.numbered_column)} FROM ({sql}) AS result;"


def make_number_job(table: str, key: tuple[str, ...], order: str) -> Job:
    listed = ", ".join(key)
    partition, argument = (f"PARTITION BY {listed} ", f"'{listed}'") if key else ("", "NULL")
    return Job(
        "number",
        inputs=(table,),
        key=key,
        order=order,
        numbered_column="name",
        plain_sql=f"""
    SELECT *, row_number() OVER ({partition}ORDER BY {order}) FROM {table}""",
        function_sql=f"""
    SELECT (item).*, row_number
    FROM rownum.numbered(NULL::{table}, {argument}, '{order}', output => '{{output}}')""",
    )


def make_latest_job(columns: Sequence[str], key: tuple[str, ...] = ("customer_id",)) -> Job:
    listed = ", ".join(key)
    return Job(
        "latest",
        inputs=("batch",),
        key=key,
        order="updated_at",
        plain_sql=f"""
    SELECT {", ".join(columns)}
    FROM (SELECT *, row_number() OVER (PARTITION BY {listed} ORDER BY updated_at DESC NULLS LAST)
          FROM batch) AS numbered
    WHERE row_number = 1""",
        function_sql=f"""
    SELECT * FROM rownum.latest(NULL::batch, '{listed}', 'updated_at', output => '{{output}}')""",
    )


def build_in_place_merge(latest: str) -> str:
    """A merge in which a row that replaces another takes its line."""
    values = ", ".join(
        f"CASE WHEN latest.line IS NULL THEN target.{name} ELSE latest.{name} END AS {name}"
        for name in BATCH_COLUMNS
    )
    return f"""
    SELECT {values}, coalesce(target.line, latest.line) AS line
    FROM target FULL JOIN ({latest}) AS latest USING (customer_id)"""


def build_unordered_query(job: Job, output: str) -> str:
    """Plain SQL for the rows of a job, with the column "line" if this output needs it."""
    if output != "input" or job.numbered_column:
        return job.plain_sql
    latest = make_latest_job((*BATCH_COLUMNS, "line")).plain_sql
    return build_in_place_merge(latest) if job.name == "merge" else latest


def build_ordered_query(sql: str, job: Job, output: str) -> str:
    """The rows of sql, in the order that the job's function gives with this output."""
    if output == "any":
        return sql
    ordered = f"SELECT * FROM ({sql}) AS unsorted ORDER BY"
    if output == "sorted":
        return f"{ordered} {', '.join(job.sorted_by)}"
    lined = ", ".join(
        f"{name} AS (SELECT *, {job.get_first_line(name)} + row_number() OVER () AS line"
        f" FROM {name})"
        for name in job.inputs
    )
    return f"WITH {lined}\n    {ordered} line"


NUMBER = make_number_job("authors", ("paper_id",), "author_id")

TOP = Job(
    "top",
    inputs=("staff",),
    numbered_column="employee",
    plain_sql="""
    SELECT *
    FROM (SELECT *, row_number() OVER (PARTITION BY department ORDER BY salary DESC)
          FROM staff) AS numbered
    WHERE row_number <= 3""",
    function_sql="""
    SELECT (item).*, row_number
    FROM rownum.numbered(NULL::staff, 'department', 'salary DESC', 3, output => '{output}')""",
)

LATEST = make_latest_job(BATCH_COLUMNS)

MERGE = Job(
    "merge",
    inputs=("target", "batch"),
    key=LATEST.key,
    order=LATEST.order,
    plain_sql=f"""
    WITH latest AS ({LATEST.plain_sql})
    SELECT * FROM latest
    UNION ALL
    SELECT * FROM target
    WHERE NOT EXISTS (SELECT 1 FROM latest WHERE latest.customer_id = target.customer_id)""",
    function_sql="""
    SELECT *
    FROM rownum.merged(NULL::target, 'batch', 'customer_id', 'updated_at', output => '{output}')""",
)

SCAN = Job("scan", inputs=("batch",), plain_sql="SELECT * FROM batch")

JOBS = {job.name: job for job in (NUMBER, TOP, LATEST, MERGE, SCAN)}
