"""Builds and samples the programs of test/sample."""
import functools

import pytest

from support.build import PROFRUN, has
from support.commands import run, where
from support.mpi import PROF, compile_serial, messages

CASES = "sample/cases.c"
needs_symbols = pytest.mark.skipif(not has("LIBDWARF"), reason="this build lacks libdwarf")


def cases(*flags):
    return compile_serial(CASES, "-fopenmp", "-Wl,-z,now", *flags or PROF)


def plug_in(name, share=1):
    return compile_serial("sample/plug_in.c", "-shared", "-fPIC", f"-DNAME={name}",
                          f"-DSHARE={share}")


def without_perf():
    return compile_serial("sample/without_perf.c")


def sample(folder, *command, hz=2000, flags=(), prefix=(), **options):
    return run(*prefix, PROFRUN, f"--sample={hz}", "--no-openmp", *flags, *command, cwd=folder,
               timeout=60, **options)


@functools.lru_cache(maxsize=None)
def has_perf_events():
    result = sample(cases().parent, cases(), "after_exec")
    return not any("perf events are refused" in line for line in messages(result))


def need_perf_events():
    if not has_perf_events():
        pytest.skip("this machine refuses perf events")


def printed(result):
    return {name: float(value) for name, value in map(str.split, result.stdout.splitlines())}


def inclusive(rows, function, **wanted):
    return sum(row["incl_s"] for row in where(rows, function=function, **wanted))
