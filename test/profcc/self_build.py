"""`make test-source`: pprof, built with a timer in each function and loop, passes its tests."""
import os
import shutil
import sys

from support.build import BUILD, SOURCE
from support.commands import run, table
from support.profcc import PROFCC, needs_libclang, timers

# Those that use pprof alone.
TESTS = os.environ.get("PROF_TEST_SELF_TESTS", "reports tau export trace replay convert damage")


@needs_libclang
def test_pprof_with_timers_passes_its_tests(tmp_path):
    build, runs = tmp_path / "build", tmp_path / "runs"
    shutil.copytree(BUILD, build, symlinks=True,
                    ignore=shutil.ignore_patterns("obj", "tidy", "fuzz", "mpi5", "pprof", "unit"))
    made = run("make", f"-j{os.cpu_count()}", f"BUILD={build}", f"CC={PROFCC} --mpi=none --loops",
               build / "bin/pprof", cwd=SOURCE, timeout=1800)
    assert not made.stderr, made.stderr
    # The tests link their generators with these, and without profcc.
    shutil.rmtree(build / "obj")
    shutil.copytree(BUILD / "obj", build / "obj")

    # The tests clear the settings, and must not meet pprof's own runs among theirs.
    timed = (build / "bin/pprof").rename(build / "bin/timed-pprof")
    (build / "bin/pprof").write_text(f'#!/bin/sh\nPROFMPI_DIR={runs} exec {timed} "$@"\n')
    (build / "bin/pprof").chmod(0o755)
    result = run(sys.executable, "-B", "-m", "pytest", "-q", "-rs", "--tb=short",
                 *(f"test/{name}" for name in TESTS.split()), env={"PROF_TEST_BUILD": build},
                 cwd=SOURCE, timeout=3600)
    print(result.stdout)

    assert timers(runs)["main"] == 1 and timers(runs)["command_parse"] == 1
    routines = table("source", "routines", timed)
    assert len(routines) > 2000
    assert not [row for row in routines if row["untimed"] and row["kind"] != "loop"]
