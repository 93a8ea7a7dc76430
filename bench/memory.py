"""The peak private memory of the server's processes, sampled from Linux's /proc."""

import re
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from postgres import Database, Measurement

INTERVAL = 0.005
LIMIT = """SELECT pg_size_bytes(current_setting('work_mem'))
    * current_setting('hash_mem_multiplier')::float8;"""


def sample_private_memory(database: Database) -> Iterator[tuple[str, int]]:
    """The bytes of each process that serves a session on this database, with its role."""
    titles = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # It has ended.
            title = (process / "cmdline").read_text(errors="replace")
            if title.startswith("postgres: "):
                titles[process] = title
    for leader in (process for process, title in titles.items() if f" {database.name} " in title):
        worker_title = re.compile(rf"parallel worker for PID {leader.name}\b")
        for process, title in titles.items():
            if process == leader or worker_title.search(title):
                with suppress(OSError):
                    if size := re.search(r"RssAnon:\s*(\d+) kB", (process / "status").read_text()):
                        yield "leader" if process == leader else "worker", int(size[1]) * 1024


@dataclass(frozen=True)
class MonitoredDatabase(Database):
    """Records the peak memory of the leader, and of any one worker, during measure()."""

    peaks: dict[str, int] = field(default_factory=dict)

    def measure(self, query: str, preamble: str, check: str = "", repeats: int = 1) -> Measurement:
        # PostgreSQL's compiler takes some 25MB of its own in any costly query.
        preamble = f"SET jit = off;\n{preamble}"
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(super().measure, query, preamble, check, repeats)
            while not running.done():
                for role, size in sample_private_memory(self):
                    self.peaks[role] = max(size, self.peaks.get(role, 0))
                time.sleep(INTERVAL)
            return running.result()


def get_memory_limit(database: Database) -> float:
    return float(database.execute(LIMIT))
