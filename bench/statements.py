"""What is sent to PostgreSQL for a case, with rownum and without it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from cases import Case
from datasets import Column
from jobs import build_checksum, build_checksum_query, build_ordered_query, build_unordered_query
from postgres import Database, Measurement, quote_literal
from read_comparisons import Attach, Parts
from variants import FILE_FDW_TABLES, ROWNUM_TABLES, Storage, build_function_call
from write_comparisons import INGEST, ON_CONFLICT, Apply, compare_upsert


class Runnable(Protocol):
    @property
    def script(self) -> str:
        """What measure() runs."""

    def measure(self, database: Database) -> Measurement: ...


@dataclass(frozen=True)
class Statement:
    """A statement between others that are not timed."""

    setup: str
    timed: str
    check: str
    cleanup: str
    repeats: int = 1

    @property
    def script(self) -> str:
        return "\n".join(filter(None, (self.setup, self.timed, self.check, self.cleanup)))

    def measure(self, database: Database) -> Measurement:
        database.execute(self.setup)
        measurement = database.measure(self.timed, "", self.check, self.repeats)
        database.execute(self.cleanup)
        return measurement


class SummedApply(Apply):
    """Has a check that the peers can compute too."""

    @property
    def check(self) -> str:
        return f"SELECT {build_checksum(self.target)} FROM {self.target.name};"


def make_native_storage(parts: Parts | None) -> Storage:
    """file_fdw reads one plain file, so a program has to feed it anything else."""
    if not parts:
        return FILE_FDW_TABLES
    files = f"{shlex.quote(str(parts.path))}/*"
    command = f"tail -qn +2 {files}"
    if parts.compressed:
        command = f'for file in {files}; do gzip -dc "$file" | tail -n +2; done'
    program = quote_literal(command).replace("{", "{{").replace("}", "}}")
    definition = f"\n    SERVER file_fdw OPTIONS (program {program}, format 'csv');"
    return replace(FILE_FDW_TABLES, definition=definition)


def make_write_runnable(case: Case, *, native: bool) -> Runnable:
    if case.interface == "upsert":
        comparison = compare_upsert(case.dataset, SummedApply)
        return comparison.baseline if native else comparison.subject
    target, batch = case.files
    target = replace(target, name="customers")
    if native:
        # One statement for all the files, which keeps no record of them.
        sql = ON_CONFLICT.format(target=target.name, source=batch.name)
        return SummedApply(target, batch, sql, make_native_storage(case.parts))
    return SummedApply(target, batch, INGEST.format(target=target.name), parts=case.parts)


@dataclass(frozen=True)
class Session:
    """A session configuration, with or without rownum."""

    native: bool = False
    settings: str = ""
    collation: str = ""

    def make_runnable(self, case: Case, result_file: Path, repeats: int) -> Runnable | None:
        if case.interface == "attach":
            return None if self.native else Attach(case.files[0])
        if case.interface in ("upsert", "ingest"):
            return make_write_runnable(case, native=self.native)

        tables = [table.with_collation(self.collation) for table in case.tables.values()]
        storage = make_native_storage(case.parts) if self.native else ROWNUM_TABLES
        output = case.output or "any"
        sql = build_ordered_query(build_unordered_query(case.job, output), case.job, output)
        if case.output and not self.native:
            sql = str(build_function_call(case.job, case.output))
        setup, cleanup = storage.create(tables), storage.drop(tables)
        if case.interface == "select":
            timed = build_checksum_query(sql, tables[0], case.job)
            return Statement(setup, timed, "", cleanup, repeats if case.warm else 1)

        check = build_checksum_query("TABLE stored", tables[0], case.job)
        if case.interface == "create":
            timed = f"CREATE TABLE stored AS {sql};"
            return Statement(setup, timed, check, f"{cleanup}\nDROP TABLE stored;")
        stored = [
            replace(tables[0], name="stored", path=result_file, columns=get_result_columns(case))
        ]
        return Statement(
            f"{setup}\n{FILE_FDW_TABLES.create(stored)}",
            f"COPY ({sql}) TO {quote_literal(str(result_file))} (FORMAT csv, HEADER);",
            check,
            f"{cleanup}\n{FILE_FDW_TABLES.drop(stored)}",
        )


def get_result_columns(case: Case) -> Sequence[Column]:
    number = [Column("row_number", "bigint", "")] if case.job.numbered_column else []
    return [*case.files[0].columns, *number]
