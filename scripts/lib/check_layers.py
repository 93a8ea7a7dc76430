"""Check the dependencies among the C files, and print each violation.

Run from the top of the checkout. A module is a .c file with its .h file. It depends on the modules
whose headers it includes, and on those whose external functions it names.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

CSV_FORMAT = Path("fdw/format/csv")
FORMAT_REGISTRY = Path("fdw/reader/format_registry")
TOKENIZER = Path("fdw/format/csv/tokenizer")
VERIFIER_CLIENT = Path("verify/client")

COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.DOTALL)
INCLUDE = re.compile(r'^#include "(.*)"', re.MULTILINE)
# clang-format puts the name of a function definition at the start of a line.
FUNCTION_DEFINITION = re.compile(r"^([^\s#].*[\w*])\n(\w+)\(", re.MULTILINE)
# A call, or a function pointer in an initializer, assignment or argument list
FUNCTION_REFERENCE = re.compile(r"(?<![\w.>])(\w+)\(|[=,(]\s*(\w+_\w+)(?=[,;)}])")

# For each module, the modules that it depends on, each with a description of one cause
Graph = dict[Path, dict[Path, str]]


def read_layers() -> list[Path]:
    makefile = Path("Makefile").read_text().replace("\\\n", " ")
    return [Path(name) for name in re.findall(r"^LAYERS = (.*)", makefile, re.MULTILINE)[0].split()]


def build_graph(files: list[Path]) -> Graph:
    code = {file: COMMENT_OR_LITERAL.sub("", file.read_text()) for file in files}
    definitions = {file: FUNCTION_DEFINITION.findall(code[file]) for file in files}
    # The verifier's client is a separate program, with its own symbols.
    defining_files = {
        (file.parent == VERIFIER_CLIENT, name): file
        for file in files
        for return_type, name in definitions[file]
        if file.suffix == ".c" and "static" not in return_type.split()
    }
    graph: Graph = {file.with_suffix(""): {} for file in files}
    for file in files:
        causes = {}
        if file.suffix == ".c":
            names = {call or pointer for call, pointer in FUNCTION_REFERENCE.findall(code[file])}
            for name in sorted(names - {name for _, name in definitions[file]}):
                if defining_file := defining_files.get((file.parent == VERIFIER_CLIENT, name)):
                    causes[defining_file] = f"{file} uses {name}() of {defining_file}"
        for name in INCLUDE.findall(file.read_text()):
            for header in {Path(name), file.parent / name} & code.keys():
                causes[header] = f"{file} includes {header}"
        for dependency, cause in causes.items():
            if dependency.with_suffix("") != file.with_suffix(""):
                graph[file.with_suffix("")].setdefault(dependency.with_suffix(""), cause)
    return graph


def check_order(graph: Graph, layers: list[Path]) -> Iterator[str]:
    for module, dependencies in graph.items():
        layer = module.parent
        for dependency, cause in dependencies.items():
            if layers.index(dependency.parent) > layers.index(layer):
                yield f"{cause}, which is in a later layer"
            elif layer.parts[:1] == ("verify",) and dependency.parts[0] not in ("base", "verify"):
                yield f"{cause}, but the verifier may use only base/"
            elif dependency.is_relative_to(CSV_FORMAT) and not (
                module.is_relative_to(CSV_FORMAT.parent) or module == FORMAT_REGISTRY
            ):
                yield f"{cause}, but only {FORMAT_REGISTRY}.c may name a format"


def check_cycles(graph: Graph) -> Iterator[str]:
    """Report each cycle, and remove one of its edges from `graph` to find the next."""
    while True:
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            edges = list(pairwise(reversed(error.args[1])))
            yield "dependency cycle:" + "".join(f"\n  {graph[a][b]}" for a, b in edges)
            del graph[edges[0][0]][edges[0][1]]
        else:
            return


def check_file(file: Path, layers: list[Path]) -> Iterator[str]:
    text = file.read_text()
    if file.parent not in layers:
        yield f"{file} is in no directory of the Makefile's LAYERS"
    if "PG_VERSION_NUM" in text and file != Path("base/compat.h"):
        yield f"{file} tests PG_VERSION_NUM, which only base/compat.h may do"
    if file.parent == TOKENIZER:
        for name in INCLUDE.findall(text):
            if not (TOKENIZER / name).exists() and Path(name).parent != TOKENIZER:
                yield f"{file} includes {name}, but the tokenizer may use only the C library"


def check_architecture_page(layers: list[Path]) -> Iterator[str]:
    page = Path("docs/architecture.md")
    rows = re.findall(r"^\| `([\w/]+)/` \|", page.read_text(), re.MULTILINE)
    if [Path(row) for row in rows if Path(row) != VERIFIER_CLIENT] != layers:
        yield f"the table in {page} must list, in this order: {' '.join(map(str, layers))}"


def main() -> int:
    library_layers = read_layers()
    layers = [*library_layers, Path(), VERIFIER_CLIENT]
    files = sorted(
        file for file in Path().rglob("*.[ch]") if file.parts[0] not in ("scripts", "test")
    )
    graph = build_graph([file for file in files if file.parent in layers])
    violations = [
        *(violation for file in files for violation in check_file(file, layers)),
        *check_order(graph, layers),
        *check_cycles(graph),
        *check_architecture_page(library_layers),
    ]
    for violation in violations:
        print(violation)
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
