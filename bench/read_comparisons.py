"""What other kinds of input cost, each as a ratio to a baseline.

The expected answer is always that of file_fdw, on one clean file of the same rows.
"""

import gzip
import os
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Protocol

from datasets import Dataset, Table, create_atomically
from jobs import build_checksum, build_summand
from postgres import Database, Measurement, quote_literal
from variants import CREATE_ROWNUM, FILE_FDW_TABLES, make_foreign_storage

GZIP_FILES = 24
GZIP_LEVEL = 6  # The default of the gzip program.
MANY_FILES = 10_000
MANY_COLUMNS = 1_000


class Workload(Protocol):
    @property
    def script(self) -> str:
        """What measure() runs."""

    def prepare(self, database: Database, dataset: Dataset) -> str:
        """Write the input, and return the expected answer."""

    def measure(self, database: Database) -> Measurement: ...


@dataclass(frozen=True)
class Comparison:
    description: str
    subject: Workload
    baseline: Workload
    target_ratio: float  # The subject should take at most this multiple of the baseline.


@dataclass(frozen=True)
class Parts:
    """A directory with the rows of a file, split into `count` smaller files."""

    whole: Table
    rows: int
    count: int
    compressed: bool = False

    @property
    def suffix(self) -> str:
        return ".csv.gz" if self.compressed else ".csv"

    @property
    def path(self) -> Path:
        return self.whole.path.with_name(f"{self.whole.path.stem}-in-{self.count}{self.suffix}.d")

    def generate(self) -> None:
        if self.path.exists():
            return
        rows_each = -(-self.rows // self.count)
        with create_atomically(self.path) as directory, self.whole.path.open("rb") as lines:
            directory.mkdir()
            header = next(lines)
            for number in range(self.count):
                text = header + b"".join(islice(lines, rows_each))
                content = gzip.compress(text, GZIP_LEVEL) if self.compressed else text
                (directory / f"part-{number:05}{self.suffix}").write_bytes(content)


@dataclass(frozen=True)
class Scan:
    """Read every column of a clean file, or of the same rows saved in another way."""

    clean: Table
    alternative: Table | Parts | None = None
    options: tuple[str, ...] = ()

    @property
    def query(self) -> str:
        return f"SELECT {build_checksum(self.clean)} FROM {self.clean.name};"

    @property
    def statements(self) -> tuple[str, str, str]:
        """The arguments of Database.measure().  Nothing is committed, so nothing is dropped."""
        table = replace(self.clean, path=(self.alternative or self.clean).path)
        storage = make_foreign_storage("rownum", CREATE_ROWNUM, options=self.options)
        return self.query, f"BEGIN;\n{storage.create([table])}", ""

    @property
    def script(self) -> str:
        query, preamble, check = self.statements
        return "\n".join(filter(None, (preamble, query, check, "ROLLBACK;")))

    def prepare(self, database: Database, dataset: Dataset) -> str:
        files = [file for file in (self.clean, self.alternative) if isinstance(file, Table)]
        dataset.generate(database, files)
        if isinstance(self.alternative, Parts):
            self.alternative.generate()
        return database.execute(f"BEGIN;\n{FILE_FDW_TABLES.create([self.clean])}\n{self.query}")

    def measure(self, database: Database) -> Measurement:
        return database.measure(*self.statements)


class WideScan(Scan):
    """Has one aggregate for all columns: PostgreSQL plans n of them in time n squared."""

    @property
    def query(self) -> str:
        total = " + ".join(map(build_summand, self.clean.columns))
        return f"SELECT count(*), sum({total}) FROM {self.clean.name};"


class Attach(Scan):
    """Infer the table of a file.  The scan that checks it is not timed."""

    @property
    def statements(self) -> tuple[str, str, str]:
        arguments = f"{quote_literal(self.clean.name)}, {quote_literal(str(self.clean.path))}"
        return f"SELECT rownum.attach({arguments});", f"BEGIN;\n{CREATE_ROWNUM}", self.query


@dataclass(frozen=True)
class Gunzip:
    """Decompress files and drop the text, with as many processes as a query can keep busy."""

    parts: Parts

    @property
    def script(self) -> str:
        return f"-- No SQL: gzip -dc on each file of {self.parts.path}"

    def prepare(self, database: Database, dataset: Dataset) -> str:
        dataset.generate(database, [self.parts.whole])
        self.parts.generate()
        return ""  # gzip checks its own output.

    def measure(self, database: Database) -> Measurement:
        workers = int(database.execute("SHOW max_parallel_workers_per_gather;"))
        start = time.perf_counter()
        with ThreadPoolExecutor(min(workers + 1, os.cpu_count() or 1)) as pool:
            list(pool.map(self._decompress, self.parts.path.iterdir()))
        return Measurement("", time.perf_counter() - start)

    @staticmethod
    def _decompress(path: Path) -> None:
        subprocess.run(["gzip", "-dc", path], stdout=subprocess.DEVNULL, check=True)


def compare_attach(dataset: Dataset) -> Comparison:
    batch = dataset.tables["batch"]
    return Comparison("attach, against a scan", Attach(batch), Scan(batch), target_ratio=1)


def compare_gzip_directory(dataset: Dataset) -> Comparison:
    parts = Parts(dataset.tables["batch"], dataset.rows, GZIP_FILES, compressed=True)
    description = f"{GZIP_FILES} gzip files, against gzip -dc"
    return Comparison(description, Scan(parts.whole, parts), Gunzip(parts), target_ratio=1)


def compare_file_counts(dataset: Dataset) -> Comparison:
    rows_each = max(dataset.rows // (5 * MANY_FILES), 1)

    def scan(files: int) -> Scan:
        whole = replace(dataset, rows=files * rows_each).tables["batch"]
        return Scan(whole, Parts(whole, files * rows_each, files))

    description = f"{MANY_FILES:,} files, against a tenth of them"
    return Comparison(description, scan(MANY_FILES), scan(MANY_FILES // 10), target_ratio=10)


def compare_column_counts(dataset: Dataset) -> Comparison:
    rows = max(dataset.rows // 250, 1)
    wide, narrow = (
        dataset.make_wide_table(width, rows) for width in (MANY_COLUMNS, MANY_COLUMNS // 10)
    )
    description = f"{MANY_COLUMNS:,} columns, against a tenth of them"
    return Comparison(description, WideScan(wide), WideScan(narrow), target_ratio=10)


def compare_european(dataset: Dataset) -> Comparison:
    clean = dataset.make_sales_table(european=False)
    scan = Scan(clean, dataset.make_sales_table(european=True), ("decimal ','", "date_order 'dmy'"))
    description = "semicolons, decimal commas and days first, against a clean file"
    return Comparison(description, scan, Scan(clean), target_ratio=1.5)


READ_COMPARISONS: dict[str, Callable[[Dataset], Comparison]] = {
    "attach": compare_attach,
    "gzip": compare_gzip_directory,
    "files": compare_file_counts,
    "columns": compare_column_counts,
    "european": compare_european,
}
