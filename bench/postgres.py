"""Runs SQL through psql."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO


class PsqlError(Exception):
    """psql reported a failure."""


@dataclass(frozen=True)
class Measurement:
    answer: str
    seconds: float


def select_best(runs: Iterable[Measurement]) -> Measurement:
    """The least time, and every answer that was given."""
    answers, times = zip(*((run.answer, run.seconds) for run in runs), strict=True)
    return Measurement(" or ".join(sorted(set(answers))), min(times))


def quote_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


@dataclass(frozen=True)
class Database:
    name: str
    settings: str = ""  # Sent first on each connection.

    def execute(self, script: str, output: IO[bytes] | None = None) -> str:
        """Run a script on a new connection; return what it prints, unless that goes to output."""
        done = subprocess.run(
            ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-d", self.name],
            input=f"{self.settings}\n{script}",
            stdout=output or subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            env={**os.environ, "LC_ALL": "C", "PGCLIENTENCODING": "UTF8", "PGDATESTYLE": "ISO"},
            check=False,
        )
        if done.returncode != 0:
            raise PsqlError(done.stderr.strip())
        return (done.stdout or "").strip()

    def measure(self, query: str, preamble: str, check: str = "", repeats: int = 1) -> Measurement:
        """Time a query on a new connection, on which only the preamble has run.

        The answer is the one row of the check, which is not timed, or else of the query.
        """
        timed = f"{query}\n" * repeats
        lines = self.execute(f"{preamble}\n\\timing on\n{timed}\\timing off\n{check}").splitlines()
        times = [float(line.split()[1]) / 1000 for line in lines if line.startswith("Time: ")]
        answers = lines[-1:] if check else lines[::2]
        return select_best(Measurement(*run) for run in zip(answers, times, strict=True))


@contextmanager
def open_scratch_database() -> Iterator[Database]:
    name = f"rownum_bench_{os.getpid()}"
    maintenance = Database("postgres")
    maintenance.execute(f"CREATE DATABASE {name} TEMPLATE template0 LOCALE 'en_US.UTF-8';")
    try:
        yield Database(name)
    finally:
        maintenance.execute(f"DROP DATABASE {name} WITH (FORCE);")
