"""LAMMPS's functions, against perf on the very same processes."""
import re
import shutil

import pytest

from support.build import PROFRUN, SOURCE
from support.commands import run, table
from support.mpi import mpi_named
from support.sampled_programs import need_perf_events, needs_symbols


@needs_symbols
def test_the_top_functions_of_lammps_agree_within_three_points(tmp_path):
    mpi = mpi_named("openmpi")
    if not shutil.which("lmp") or not shutil.which("perf"):
        pytest.skip("the package lammps or linux-perf is not installed")
    need_perf_events()
    run("perf", "record", "-N", "-o", "perf.data",
        "-e", "cpu-clock:u", "-F", 4999, mpi.config("EXEC"), "-n", 1, PROFRUN, "--sample=5000",
        "lmp", "-in", SOURCE / "test/apps/in.lj", "-log", "none",
        cwd=tmp_path, env=mpi.environment)
    report = run("perf", "report", "-i", "perf.data", "--stdio", "--comms", "lmp", "--percentage",
                 "relative", "--sort", "symbol", cwd=tmp_path).stdout
    theirs = {name: float(share) for share, name in re.findall(r"([\d.]+)% +\[\.\] (\S+)", report)}
    # perf was asked for user mode alone.
    rows = [row for row in table("samples", "--total", "--names", "short", tmp_path)
            if row["function"] != "[kernel]"]
    total = sum(row["excl_s"] for row in rows)
    ours = {row["function"]: 100 * row["excl_s"] / total for row in rows}
    top = [name for name in theirs if name.startswith("LAMMPS_NS::")][:5]
    assert top[0] == rows[0]["function"] and len(top) == 5
    assert {name: ours.get(name, 0) for name in top} == \
        pytest.approx({name: theirs[name] for name in top}, abs=3)
