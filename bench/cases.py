"""The cases of bench/wide: each is a job, its input, and the interface that runs it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from datasets import SPECIAL_LAST_NAMES, Column, Dataset, Table, build_permutation
from jobs import JOBS, LATEST, MERGE, NUMBER, SCAN, Job, make_latest_job, make_number_job
from postgres import Database, quote_literal
from read_comparisons import Parts

Interface = Literal["select", "copy", "create", "upsert", "ingest", "attach"]

OUTPUTS = ("any", "sorted", "input")
SMALL_SIZES = (100, 10_000)
COLUMNS = 50
ROWS_PER_FILE = 1_000
INGESTED_FILES = 20
ICU = "en-US-x-icu"
KEY = ("customer_id",)
REMARK = f'She wrote, "see below",\nand signed it {" and ".join(SPECIAL_LAST_NAMES)}. '


@dataclass(frozen=True)
class Case:
    job: Job
    dataset: Dataset
    interface: Interface = "select"
    output: str | None = None  # Set where rownum is called as a function.
    batch: Table | None = None  # Replaces the dataset's batch.
    parts: Parts | None = None  # The batch as it is read, if not in one plain file.
    warm: bool = False  # Too quick to time on a new connection.

    @property
    def files(self) -> list[Table]:
        return [self.batch or self.dataset.tables[name] for name in self.job.inputs]

    @property
    def tables(self) -> Mapping[str, Table]:
        return {
            table.name: replace(table, path=self.parts.path)
            if self.parts and table == self.parts.whole
            else table
            for table in self.files
        }

    def generate(self, database: Database) -> None:
        self.dataset.generate(database, self.files)
        if self.parts:
            self.parts.generate()


def generate_interface_cases(dataset: Dataset) -> Iterator[tuple[str, Case]]:
    for job in JOBS.values():
        yield f"sql-{job.name}", Case(job, dataset)
    for function, job in (("numbered", NUMBER), ("latest", LATEST), ("merged", MERGE)):
        for output in OUTPUTS:
            yield f"{function}-{output}", Case(job, dataset, output=output)
    for job in (NUMBER, LATEST):
        yield f"copy-{job.name}", Case(job, dataset, "copy")
        yield f"create-{job.name}", Case(job, dataset, "create")
    yield "upsert", Case(MERGE, dataset, "upsert")
    parts = Parts(dataset.tables["batch"], dataset.rows, INGESTED_FILES)
    yield "ingest", Case(MERGE, dataset, "ingest", parts=parts)
    yield "attach", Case(SCAN, dataset, "attach")


def generate_size_cases(dataset: Dataset) -> Iterator[tuple[str, Case]]:
    for rows in SMALL_SIZES:
        for job in JOBS.values():
            output = "any" if job is MERGE else None
            case = Case(job, replace(dataset, rows=rows), output=output, warm=True)
            yield f"rows{rows}-{job.name}", case


def generate_input_cases(dataset: Dataset) -> Iterator[tuple[str, Case]]:
    """The batch, changed in one respect at a time, is numbered and is deduplicated."""
    batch = dataset.tables["batch"]
    customer, name, _, updated_at = batch.columns
    number = f"abs(hashtext(({customer.expression})::text)::bigint)"  # One for each customer.

    def make_key_column(type_name: str, expression: str, collation: str = "") -> Column:
        return Column(customer.name, type_name, expression, collation=collation)

    def make_sequential_columns(position: str) -> tuple[Column, Column]:
        timestamp = f"timestamp '2024-01-01' + {position} * interval '5 seconds'"
        return make_key_column("bigint", f"{position} / 10"), replace(
            updated_at, expression=timestamp
        )

    def generate_case_pair(
        label: str,
        *changes: Column,
        by: tuple[str, ...] = KEY,
        order: str = updated_at.name,
        parts: Parts | None = None,
    ) -> Iterator[tuple[str, Case]]:
        table = dataset.make_batch_with(*changes)
        case = Case(make_number_job(table.name, by, order), dataset, batch=table, parts=parts)
        yield f"{label}-number", case
        if by:
            job = make_latest_job([column.name for column in table.columns], by)
            yield f"{label}-latest", replace(case, job=job)

    yield from generate_case_pair("single-group", make_key_column("bigint", "1"))
    yield from generate_case_pair("unpartitioned", by=())
    yield from generate_case_pair(
        "unique", make_key_column("bigint", build_permutation("i", dataset.rows))
    )
    yield from generate_case_pair("sorted", *make_sequential_columns("i"))
    yield from generate_case_pair("reversed", *make_sequential_columns(f"({dataset.rows} - i)"))
    yield from generate_case_pair(
        "columns", *dataset.make_wide_table(COLUMNS - len(batch.columns), dataset.rows).columns
    )
    remark = f"repeat({quote_literal(REMARK)}, 1 + (i % 5)::integer)"
    yield from generate_case_pair("quoted", Column("remark", "text", remark, quoted=True))
    yield from generate_case_pair("uuid", make_key_column("uuid", f"md5({number}::text)::uuid"))
    yield from generate_case_pair("numeric", make_key_column("numeric(12,2)", f"{number} * 0.01"))
    yield from generate_case_pair("multikey", by=(customer.name, "plan"))
    # Letter case and accents make this order differ from that of the bytes.
    initial = "(ARRAY['a', 'B', 'é', 'Z'])[1 + {} % 4]"
    unique_name = f"{initial.format('i')} || {name.expression} || i"
    yield from generate_case_pair(
        "icu",
        make_key_column("text", f"{initial.format(number)} || {number}", ICU),
        replace(name, expression=unique_name, collation=ICU),
        order=name.name,
    )
    yield from generate_case_pair("gzip", parts=Parts(batch, dataset.rows, 1, compressed=True))
    yield from generate_case_pair(
        "directory", parts=Parts(batch, dataset.rows, -(-dataset.rows // ROWS_PER_FILE))
    )


def generate_all_cases(dataset: Dataset) -> dict[str, Case]:
    return dict(
        (
            *generate_interface_cases(dataset),
            *generate_size_cases(dataset),
            *generate_input_cases(dataset),
        )
    )
