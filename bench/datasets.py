"""Seeded input files, written by PostgreSQL from hashes of the row number, i.

Rows that tie in a job's ordering are identical, so every right answer is the same.
"""

import hashlib
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from postgres import Database, quote_literal

FIRST_NAMES = ("Al", "Bob", "Carol", "David", "Eva", "Farid", "Grace", "Hiroshi", "Isabella")
LAST_NAMES = ("Chen", "Davis", "Kim", "Martinez", "Ng", "Okonkwo", "Patel", "Richardson")
SPECIAL_FIRST_NAMES = ("José", "Zoë", 'Robert "Bob"')
SPECIAL_LAST_NAMES = ("Müller", "Nguyễn", "Smith, Jr.", "Lee, PhD")
PLANS = ("free", "basic", "pro", "team", "enterprise")

# Multiplying by a prime above any row count permutes the numbers below that count.
LARGE_PRIME = 2_654_435_761


@dataclass(frozen=True)
class Shape:
    name: str
    skewed_keys: bool = False
    long_ids: bool = False
    quoted_names: bool = False


SHAPES = {
    shape.name: shape
    for shape in (
        Shape("uniform"),
        Shape("skewed", skewed_keys=True, long_ids=True, quoted_names=True),
    )
}


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    expression: str
    quoted: bool = False
    collation: str = ""

    @property
    def definition(self) -> str:
        collate = f' COLLATE "{self.collation}"' if self.collation else ""
        return f"{self.name} {self.type}{collate}"


@dataclass(frozen=True)
class Table:
    name: str
    columns: Sequence[Column]
    path: Path
    query: str
    copy_statement: str

    def with_collation(self, collation: str) -> "Table":
        """With this collation on each text column that names none."""
        columns = [
            replace(c, collation=c.collation or collation) if c.type == "text" else c
            for c in self.columns
        ]
        return replace(self, columns=columns)


@contextmanager
def create_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path for a file or directory, and rename it to `path` on success."""
    sys.stderr.write(f"Generating {path}\n")
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        temporary_path = Path(scratch) / path.name
        yield temporary_path
        temporary_path.replace(path)


def build_permutation(number: str, count: int) -> str:
    """Map the numbers below count onto themselves, in a scattered order."""
    return f"({number} * {LARGE_PRIME} % {count})"


@dataclass(frozen=True)
class Dataset:
    shape: Shape
    rows: int
    seed: int
    directory: Path

    @cached_property
    def tables(self) -> dict[str, Table]:
        papers = max(self.rows // 5, 1)
        departments = max(self.rows // 500, 1)
        batch_keys = max(self.rows // 10, 1)
        target_rows = 2 * batch_keys
        author = self._build_random("author", 2 * papers)
        authors = [
            self._make_id_column(
                "paper_id", "P", "doi:10.5555/working-papers/", self._build_key(papers)
            ),
            self._make_id_column("author_id", "A", "registry/researchers/0000-", author),
            self._make_name_column("name", author),
        ]
        staff = [
            self._make_id_column(
                "department", "Dept ", "Operations/Europe/Department ", self._build_key(departments)
            ),
            self._make_name_column("employee", "i"),
            Column("salary", "integer", f"20000 + {build_permutation('i', self.rows)}"),
        ]
        # The target has the even customers, and so half of those in the batch.
        batch = self._make_customer_columns(
            f"{self._build_key(batch_keys)} * 3", "2024-01-01", self.rows
        )
        target = self._make_customer_columns(
            f"{build_permutation('i', target_rows)} * 2", "2014-01-01", target_rows
        )
        tables = (
            self._make_table("authors", self.rows, authors),
            self._make_table("staff", self.rows, staff),
            self._make_table("batch", self.rows, batch),
            self._make_table("target", target_rows, target),
        )
        return {table.name: table for table in tables}

    def make_scattered_changes(self, rows: int, changes: int) -> tuple[Table, Table]:
        """A target, and a batch of keys from all over its range, half of which are new."""
        target = self._make_customer_columns("i * 2", "2014-01-01", rows)
        batch = self._make_customer_columns(
            self._build_random("key", 2 * rows), "2024-01-01", changes
        )
        return self._make_table("target", rows, target), self._make_table("batch", changes, batch)

    def make_sales_table(self, *, european: bool) -> Table:
        """Amounts and dates; the European file has semicolons, decimal commas and days first."""
        amount = f"({self._build_random('amount', 10**6)} * 0.01)"
        day = f"date '2015-01-01' + {self._build_random('day', 3650)}::integer"
        timestamp = (
            f"timestamp '2024-01-01' + {build_permutation('i', self.rows)} * interval '5 seconds'"
        )
        if european:
            amount = f"replace({amount}::text, '.', ',')"
            day = f"to_char({day}, 'DD.MM.YYYY')"
            timestamp = f"to_char({timestamp}, 'DD.MM.YYYY HH24:MI:SS')"
        columns = [
            Column("sale_id", "bigint", "i"),
            self._make_name_column("name", "i"),
            Column("amount", "numeric", amount),
            Column("sold_on", "date", day),
            Column("updated_at", "timestamp", timestamp),
        ]
        return self._make_table("sales", self.rows, columns, ", DELIMITER ';'" if european else "")

    def make_wide_table(self, width: int, rows: int) -> Table:
        """A table of `width` columns, alternately integer and text."""
        columns = [
            Column(f"answer_{n}", "text", self._build_choice(f"answer {n}", PLANS))
            if n % 2
            else Column(f"answer_{n}", "integer", self._build_random(f"answer {n}", 10**5))
            for n in range(width)
        ]
        return self._make_table("wide", rows, columns)

    def make_batch_with(self, *columns: Column) -> Table:
        """The batch, with these columns added, or replacing the columns of the same name."""
        named = {column.name: column for column in (*self.tables["batch"].columns, *columns)}
        return self._make_table("batch", self.rows, list(named.values()))

    def generate(self, database: Database, tables: Sequence[Table]) -> None:
        """Write the files that are not there yet."""
        self.directory.mkdir(parents=True, exist_ok=True)
        missing = {table.path: table for table in tables if not table.path.exists()}
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(partial(self._write, database), missing.values()))

    def _write(self, database: Database, table: Table) -> None:
        with create_atomically(table.path) as temporary_path, temporary_path.open("wb") as output:
            database.execute(table.copy_statement, output)

    def _make_table(
        self, name: str, rows: int, columns: Sequence[Column], options: str = ""
    ) -> Table:
        values = ", ".join(f"{column.expression} AS {column.name}" for column in columns)
        quoted = ", ".join(column.name for column in columns if column.quoted)
        query = f"SELECT {values} FROM (SELECT generate_series(0::bigint, {rows - 1})) AS s (i)"
        statement = (
            f"COPY ({query})"
            f" TO STDOUT (FORMAT csv, HEADER{options}{quoted and f', FORCE_QUOTE ({quoted})'});"
        )
        # The statement's hash is part of the name, so a stale file is never reused.
        statement_hash = hashlib.sha256(statement.encode()).hexdigest()[:8]
        path = self.directory / f"{name}-{self.shape.name}-{rows}-{statement_hash}.csv"
        return Table(name, columns, path, query, statement)

    def _make_customer_columns(self, number: str, since: str, rows: int) -> list[Column]:
        timestamp = f"timestamp '{since}' + {build_permutation('i', rows)} * interval '5 seconds'"
        return [
            self._make_id_column("customer_id", "", "tenant-0042/eu-west/customer-", number)
            if self.shape.long_ids
            else Column("customer_id", "bigint", number),
            self._make_name_column("name", "i"),
            Column("plan", "text", self._build_choice("plan", PLANS)),
            Column("updated_at", "timestamp", timestamp),
        ]

    def _build_random(self, purpose: str, count: int, source: str = "i") -> str:
        """A number below count that depends on nothing but the seed, purpose and source."""
        salt = f"hashtextextended('{purpose}', {self.seed})"
        return f"abs(hashint8extended({source}, {salt}) % {count})"

    def _build_choice(self, purpose: str, words: Sequence[str], source: str = "i") -> str:
        array = ", ".join(map(quote_literal, words))
        return f"(ARRAY[{array}])[1 + {self._build_random(purpose, len(words), source)}]"

    def _build_key(self, count: int) -> str:
        if not self.shape.skewed_keys:
            return self._build_random("key", count)
        # Zipf's law: the share of the key at each rank is about 1 / rank.
        fraction = f"{self._build_random('key', 2**40)}::float8 / {2**40}"
        return build_permutation(f"(floor({count + 1}::float8 ^ ({fraction}))::bigint - 1)", count)

    def _make_id_column(
        self, name: str, short_prefix: str, long_prefix: str, number: str
    ) -> Column:
        if self.shape.long_ids:
            return Column(name, "text", f"'{long_prefix}' || lpad(({number})::text, 9, '0')")
        return Column(name, "text", f"'{short_prefix}' || ({number})::text")

    def _make_name_column(self, name: str, person: str) -> Column:
        has_special_characters = self.shape.quoted_names
        first = self._build_choice(
            "first", FIRST_NAMES + (SPECIAL_FIRST_NAMES if has_special_characters else ()), person
        )
        last = self._build_choice(
            "last", LAST_NAMES + (SPECIAL_LAST_NAMES if has_special_characters else ()), person
        )
        return Column(name, "text", f"{first} || ' ' || {last}", quoted=has_special_characters)
