"""Programs whose functions are called a known number of times, and ways to count those calls."""
import collections
import re
import shutil

import pytest

from support.build import LIB, PROFRUN, SOURCE
from support.commands import run, table
from support.mpi import compile_with

PROGRAMS = SOURCE / "test/functions/programs"
HOOKS = "-finstrument-functions"
each_way = pytest.mark.parametrize("way", ["hooks", "patches"])
COUNTED = {
    "c": (("counts.c", "counts_other.c"), {
        "main": 1, "helper [counts.c]": 3, "helper [counts_other.c]": 5, "other_file": 1,
        "relax": 110, "pass_on": 100, "descend": 7, "compare": 1, "attempt": 4, "give_up": 4,
        "recovered": 4, "on_signal": 1, "work": 1}),
    "c++": (("counts.cpp",), {
        "main": 1, "Grid::step(int)": 20, "Grid::step(double)": 1, "Grid::area() const": 20,
        "int maths::twice<int>(int)": 2, "double maths::twice<double>(double)": 1,
        "unguarded(int)": 7, "guarded(int)": 7, "fail(int)": 7, "Guard::~Guard()": 7,
        "caught()": 6}),
}
# The compiler writes these, or takes them from a system header, so only its own hooks see them.
NOT_IN_THE_SOURCE = ("Grid::Grid()", "Shape::Shape()", "bsearch")


def sources_of(language):
    return [PROGRAMS / name for name in COUNTED[language][0]]


def calls_in(folder):
    """The calls of each automatic timer, over all ranks and threads."""
    calls = collections.Counter()
    for row in table("flat", folder):
        if row["group"] == "FUNCTION" and row["name"] not in NOT_IN_THE_SOURCE:
            calls[row["name"]] += row["calls"]
    return dict(calls)


def paths_in(folder, thread=0):
    """The calls on each path of one thread, without the root."""
    return {row["path"].removeprefix(".application => "): row["calls"]
            for row in table("callpath", folder) if row["thread"] == thread}


def bare(calls):
    """Adds up the functions that uftrace does not tell apart."""
    sums = collections.Counter()
    for name, count in calls.items():
        sums[re.sub(r"<.*|\(.*| \[.*", "", name).split()[-1]] += count
    return dict(sums)


def uftrace_calls(program, folder, *options):
    """What uftrace counts in the program's own functions, by bare name."""
    if not shutil.which("uftrace"):
        pytest.skip("uftrace is not installed")
    data = folder / "uftrace.data"
    run("uftrace", "record", "--no-event", "-d", data, *options, program, cwd=folder)
    dump = run("uftrace", "dump", "--no-pager", "--no-libcall", "-d", data).stdout
    calls = collections.Counter(re.findall(r"\[entry\] (.*?)\([0-9a-f]+\) depth", dump))
    return {name: count for name, count in bare(calls).items()
            if name not in bare(dict.fromkeys(NOT_IN_THE_SOURCE, 0))}


def needs_patching():
    if not (LIB / "profmpi/libprof-patch.so").exists():
        pytest.skip("this build cannot patch: that needs x86-64 and capstone")


def build(names, *flags, compiler=None):
    """Builds the first of some programs' sources, with the others, at -O2."""
    first, *others = [names] if isinstance(names, str) else names
    compiler = compiler or ("c++" if first.endswith(".cpp") else "cc")
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    return compile_with(compiler, f"functions/programs/{first}", "-O2", "-D_GNU_SOURCE",
                        *(PROGRAMS / name for name in others), *flags)


def profile(way, names, folder, *arguments, flags=(), options=(), compiler=None, **running):
    """Builds and runs a program, with "hooks" or "patches"."""
    if way == "patches":
        needs_patching()
    program = build(names, *flags, *[HOOKS] * (way == "hooks"), compiler=compiler)
    return run(PROFRUN, *["--functions"] * (way == "patches"), *options, program, *arguments,
               cwd=folder, **running)
