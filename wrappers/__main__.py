"""The command line that the Makefile uses."""
import argparse
from pathlib import Path
from typing import List

from . import emit
from .bindings import all_wrappers
from .header import declared_functions, exported_functions

BINDINGS = ["c", "fortran", "f08"]


def write_set(folder: Path, preprocessed: Path, library: str, fortran: List[str]) -> None:
    wrappers = all_wrappers(declared_functions(preprocessed.read_text()),
                            exported_functions(library),
                            {symbol for one in fortran for symbol in exported_functions(one)})
    if not wrappers:
        raise SystemExit(f"{library} exports none of the functions in its mpi.h")
    for binding in BINDINGS:
        chosen = [wrapper for wrapper in wrappers if wrapper.binding == binding]
        (folder / f"{binding}.c").write_text(emit.wrappers_source(chosen))
        (folder / f"{binding}_static.c").write_text(emit.static_source(chosen))
    (folder / "table.c").write_text(emit.table_source(wrappers))
    (folder / "symbols.txt").write_text("".join(f"{wrapper.symbol}\n" for wrapper in wrappers))


def write_front(output: Path, lists: List[Path]) -> None:
    symbols = {symbol for path in lists for symbol in path.read_text().split()}
    output.write_text(emit.front_source(sorted(symbols)))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m wrappers")
    commands = parser.add_subparsers(dest="command", required=True)
    one_set = commands.add_parser("set", help="the wrappers for one MPI")
    one_set.add_argument("folder", type=Path)
    one_set.add_argument("preprocessed", type=Path, help="mpi.h after the preprocessor")
    one_set.add_argument("library")
    one_set.add_argument("fortran", nargs="*", help="the libraries of the Fortran bindings")
    front = commands.add_parser("front", help="the jumps of the front library")
    front.add_argument("output", type=Path)
    front.add_argument("lists", type=Path, nargs="+", help="each set's symbols.txt")
    options = parser.parse_args()
    if options.command == "set":
        write_set(options.folder, options.preprocessed, options.library, options.fortran)
    else:
        write_front(options.output, options.lists)


if __name__ == "__main__":
    main()
