"""What other formats, dialects and containers cost, each as a ratio to plain CSV."""

import csv
import shlex
import subprocess
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from datasets import Dataset, Table, create_atomically
from postgres import Database, Measurement
from read_comparisons import Comparison, Scan

TARGET_RATIO = 1.2
COMMENT_INTERVAL = 100  # Rows between comment lines.
MULTIBYTE_DELIMITER = "||"


def write_text_format(source: Path, target: Path) -> None:
    """The generated values have no tab, newline, backslash or NULL, and so need no escapes."""
    with source.open(encoding="utf-8", newline="") as lines, target.open("wb") as output:
        output.writelines(("\t".join(row) + "\n").encode() for row in csv.reader(lines))


def write_multibyte_delimiters(source: Path, target: Path) -> None:
    with source.open("rb") as lines, target.open("wb") as output:
        for line in lines:
            parts = line.split(b'"')  # Even indexes are outside quotes.
            parts[::2] = [part.replace(b",", MULTIBYTE_DELIMITER.encode()) for part in parts[::2]]
            output.write(b'"'.join(parts))


def write_comments(source: Path, target: Path) -> None:
    with source.open("rb") as lines, target.open("wb") as output:
        for index, line in enumerate(lines):
            if index % COMMENT_INTERVAL == 0:
                output.write(b'# A comment, with an unpaired "\n')
            output.write(line)


def write_utf16(source: Path, target: Path) -> None:
    with target.open("wb") as output:
        subprocess.run(["iconv", "-f", "UTF-8", "-t", "UTF-16", source], stdout=output, check=True)


def write_zip(source: Path, target: Path) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(source, source.name)


@dataclass(frozen=True)
class ConvertedScan:
    """Read every column of a file that `convert` writes from a clean one."""

    clean: Table
    suffix: str
    convert: Callable[[Path, Path], None]
    options: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
        return self.clean.path.with_suffix(self.suffix)

    @property
    def scan(self) -> Scan:
        return Scan(self.clean, replace(self.clean, path=self.path), self.options)

    @property
    def script(self) -> str:
        return self.scan.script

    def prepare(self, database: Database, dataset: Dataset) -> str:
        expected = Scan(self.clean).prepare(database, dataset)
        if not self.path.exists():
            with create_atomically(self.path) as temporary_path:
                self.convert(self.clean.path, temporary_path)
        return expected

    def measure(self, database: Database) -> Measurement:
        return self.scan.measure(database)


@dataclass(frozen=True)
class ProgramThenScan:
    """Run a program on a converted file and discard its output, then scan the clean file."""

    program: tuple[str, ...]
    converted: ConvertedScan

    @property
    def command(self) -> list[str]:
        return [*self.program, str(self.converted.path)]

    @property
    def script(self) -> str:
        return f"-- First: {shlex.join(self.command)}\n{Scan(self.converted.clean).script}"

    def prepare(self, database: Database, dataset: Dataset) -> str:
        return self.converted.prepare(database, dataset)

    def measure(self, database: Database) -> Measurement:
        start = time.perf_counter()
        subprocess.run(self.command, stdout=subprocess.DEVNULL, check=True)
        program_seconds = time.perf_counter() - start
        scan = Scan(self.converted.clean).measure(database)
        return Measurement(scan.answer, program_seconds + scan.seconds)


def compare_with_csv(description: str, subject: ConvertedScan) -> Comparison:
    return Comparison(f"{description}, against CSV", subject, Scan(subject.clean), TARGET_RATIO)


def compare_with_program(description: str, subject: ConvertedScan, *program: str) -> Comparison:
    baseline = ProgramThenScan(program, subject)
    description = f"{description}, against {program[0]} and a scan"
    return Comparison(description, subject, baseline, TARGET_RATIO)


def compare_text_format(dataset: Dataset) -> Comparison:
    options = ("format 'text'",)
    subject = ConvertedScan(dataset.tables["batch"], ".text", write_text_format, options)
    return compare_with_csv("COPY's text format", subject)


def compare_multibyte_delimiter(dataset: Dataset) -> Comparison:
    options = (f"delimiter '{MULTIBYTE_DELIMITER}'",)
    subject = ConvertedScan(dataset.tables["batch"], ".psv", write_multibyte_delimiters, options)
    return compare_with_csv(f"the delimiter {MULTIBYTE_DELIMITER}", subject)


def compare_comments(dataset: Dataset) -> Comparison:
    options = ("comment '#'",)
    subject = ConvertedScan(dataset.tables["batch"], ".comments.csv", write_comments, options)
    return compare_with_csv(f"a comment every {COMMENT_INTERVAL} rows", subject)


def compare_utf16(dataset: Dataset) -> Comparison:
    subject = ConvertedScan(dataset.tables["batch"], ".utf16.csv", write_utf16)
    return compare_with_program("UTF-16", subject, "iconv", "-f", "UTF-16", "-t", "UTF-8")


def compare_zip(dataset: Dataset) -> Comparison:
    subject = ConvertedScan(dataset.tables["batch"], ".zip", write_zip)
    return compare_with_program("a zip archive", subject, "unzip", "-p")


FORMAT_COMPARISONS: dict[str, Callable[[Dataset], Comparison]] = {
    "text": compare_text_format,
    "delimiter": compare_multibyte_delimiter,
    "comment": compare_comments,
    "utf16": compare_utf16,
    "zip": compare_zip,
}
