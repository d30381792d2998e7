"""Builds programs with the compiler wrappers, and counts what their timers saw."""
import shutil

import pytest

from support.build import BUILD, SOURCE, has
from support.commands import run, table

PROFCC, PROFCXX, PROFFC = (BUILD / "bin" / name for name in ("profcc", "profcxx", "proffc"))
PROGRAMS = SOURCE / "test/profcc/programs"
STRICT = ("-Wall", "-Wextra", "-Wshadow", "-Werror")

needs_libclang = pytest.mark.skipif(not has("LIBCLANG"), reason="libclang was not found")


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def wrap(compiler, *arguments, **options):
    """Runs the wrapper that suits a compiler without MPI."""
    need(compiler)
    wrapper = PROFCXX if "++" in compiler else PROFFC if "fortran" in compiler else PROFCC
    return run(wrapper, f"--compiler={compiler}", *arguments, **options)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def timers(folder, group="FUNCTION"):
    """The calls of each timer in the newest run, over all ranks and threads."""
    return {row["name"]: row["calls"] for row in table("summary", folder) if row["group"] == group}


def run_and_count(folder, program="./program"):
    run(program, cwd=folder)
    return timers(folder)
