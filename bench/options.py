"""What the commands share: their options for data and runs, and a server to run on."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from subprocess import CalledProcessError
from typing import NoReturn

from datasets import SHAPES
from postgres import PsqlError

WITH_SERVER = Path(__file__).resolve().parent.parent / "scripts" / "with-server"


def parse_positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def add_choice(parser: argparse.ArgumentParser, flag: str, names: Iterable[str]) -> None:
    choices = list(names)
    summary = f"any of {', '.join(choices)} (default: all)"
    parser.add_argument(
        flag, nargs="+", choices=choices, default=choices, metavar="NAME", help=summary
    )


def add_sql_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--baseline-runs",
        type=parse_positive,
        default=2,
        help="the same without rownum (default: 2)",
    )
    add("--print-sql", action="store_true", help="print the SQL instead of running it")


def add_data_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES), help="(default: %(default)s)")
    add("--rows", type=parse_positive, default=5_000_000, help="input rows (default: %(default)s)")
    add("--seed", type=int, default=1, help="seed of the data (default: %(default)s)")
    add(
        "--runs",
        type=parse_positive,
        default=5,
        help="number of runs; the fastest counts (default: %(default)s)",
    )
    add(
        "--data",
        type=Path,
        default=Path(tempfile.gettempdir()) / f"rownum-bench-{os.getuid()}",
        help="where generated files are kept; the server reads them (default: %(default)s)",
    )
    add_server_option(parser)


def add_server_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--existing-server",
        action="store_true",
        help="use a scratch database on the local server that psql reaches, as a superuser",
    )


def run_command(main: Callable[[], int]) -> NoReturn:
    """Exit with the status of main, or with a message where the server or a file fails it."""
    try:
        sys.exit(main())
    except (PsqlError, OSError, CalledProcessError) as error:
        sys.exit(f"bench/{Path(sys.argv[0]).name}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def ensure_server(args: argparse.Namespace) -> None:
    """Start the command again beside a throwaway server, unless it is to use an existing one."""
    if not args.existing_server:
        os.execv(WITH_SERVER, [str(WITH_SERVER), sys.executable, *sys.argv, "--existing-server"])

    os.umask(0o022)  # The server may run as another user.
