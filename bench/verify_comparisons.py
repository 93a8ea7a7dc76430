"""What verifying a result costs, as a ratio to the native query that it is checked against."""

from collections.abc import Callable
from dataclasses import dataclass

from datasets import Dataset, Table
from jobs import NUMBER
from postgres import Database, Measurement
from read_comparisons import Comparison
from variants import FILE_FDW, FILE_FDW_TABLES, ROWNUM_TABLES

VERIFY = """SELECT bool_and(ok)
FROM rownum.verify_numbered('authors', 'paper_id', 'author_id', result => 'numbering');"""


@dataclass(frozen=True)
class Native:
    """Run a query over a rownum table, with the window left to PostgreSQL."""

    source: Table
    query: str

    @property
    def preamble(self) -> str:
        return f"BEGIN;\n{ROWNUM_TABLES.create([self.source])}\nSET rownum.enable_pushdown = off;"

    @property
    def script(self) -> str:
        return f"{self.preamble}\n{self.query}\nROLLBACK;"

    def wrap_in_file_fdw(self, statement: str) -> str:
        tables = [self.source]
        return f"{FILE_FDW_TABLES.create(tables)}\n{statement}\n{FILE_FDW_TABLES.drop(tables)}"

    def prepare(self, database: Database, dataset: Dataset) -> str:
        dataset.generate(database, [self.source])
        return database.execute(self.wrap_in_file_fdw(self.query))

    def measure(self, database: Database) -> Measurement:
        return database.measure(self.query, self.preamble)


class Verify(Native):
    """Check a table that file_fdw and native SQL have filled, which must pass."""

    @property
    def fill(self) -> str:
        # Another engine's rows do not come in PostgreSQL's order.
        return self.wrap_in_file_fdw(
            "DROP TABLE IF EXISTS numbering;\n"
            f"CREATE UNLOGGED TABLE numbering AS {NUMBER.plain_sql}\n"
            "    ORDER BY hashtext(paper_id);\nVACUUM ANALYZE numbering;"
        )

    @property
    def script(self) -> str:
        return f"{self.fill}\n{super().script}"

    def prepare(self, database: Database, dataset: Dataset) -> str:
        dataset.generate(database, [self.source])
        database.execute(self.fill)
        return "t"


def compare_verify(dataset: Dataset) -> Comparison:
    authors = dataset.tables["authors"]
    return Comparison(
        "verify_numbered of a table, against the native query alone",
        Verify(authors, VERIFY),
        Native(authors, FILE_FDW.build_query(NUMBER, dataset)),
        target_ratio=3,
    )


VERIFY_COMPARISONS: dict[str, Callable[[Dataset], Comparison]] = {"verify": compare_verify}
