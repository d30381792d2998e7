"""Counters, trace, heap, samples and function timers together, on real programs."""
import re
import shutil
from collections import Counter

import pytest
from pytest import approx

from support.apps import INPUTS, PYTHON, installed
from support.build import LIB
from support.commands import only, pprof, table, where
from support.expected import assert_sent_equals_received
from support.mpi import mpi_named

EVERYTHING = ["--counters", "cpu_time", "--trace", "--heap", "--sample", "--files", "--threads"]


def lammps(folder):
    text = (INPUTS / "in.lj").read_text().replace("run 500", "run 200")
    (folder / "in.lj").write_text(text)
    return ("openmpi", "liblammps*", [installed("lmp", "lammps"), "-in", "in.lj", "-log", "none"],
            lambda output: re.findall(r"(?m)^ +\d+00 .*", output))


def hpc_challenge(folder):
    shutil.copy(INPUTS / "hpccinf.txt", folder)

    def checks(output):
        path = folder / "hpccoutf.txt"
        text = path.read_text()
        path.unlink()
        return re.findall(r"(?m)^(?:Success=1|HPL_RnormI=.*|MPIFFT_maxErr=.*|\w+_Errors=.*)", text)

    return "openmpi", "libblas*,libopenblas*", [installed("hpcc", "hpcc")], checks


def scalapack(folder):
    shutil.copy(INPUTS / "LU.dat", folder)
    xdlu = installed("/usr/lib/*/scalapack/mpich-tests/xdlu", "scalapack-mpi-test")
    return ("mpich", "libscalapack*", [xdlu],
            lambda output: re.findall(r"[1-9]\d* tests completed and passed", output))


def mpi4py(folder):
    installed("/usr/lib/python3/dist-packages/mpi4py", "python3-mpi4py")
    return "openmpi", "PyImport_*", [PYTHON, INPUTS / "ring.py"], str.split


@pytest.fixture(scope="module", params=[lammps, hpc_challenge, scalapack, mpi4py])
def job(request, tmp_path_factory):
    """The run's folder, and the program's results without and with the profiler."""
    folder = tmp_path_factory.mktemp(request.param.__name__)
    name, functions, command, results_in = request.param(folder)
    mpi = mpi_named(name)
    bare = results_in(mpi.run(2, *command, cwd=folder).stdout)
    measured = mpi.profrun(2, *EVERYTHING, f"--functions={functions}", *command, cwd=folder)
    return folder, bare, results_in(measured.stdout)


def sums(rows, column, *keys):
    totals = Counter()
    for row in rows:
        totals[tuple(row[key] for key in keys)] += row[column]
    return dict(totals)


def test_results_are_unchanged(job):
    folder, bare, measured = job
    assert measured == bare != []
    assert {row["status"] for row in table("nodes", "--strict", folder)} == {"complete"}


def test_the_profiles_agree(job):
    folder = job[0]
    flat = table("flat", folder)
    if (LIB / "profmpi/libprof-patch.so").exists():
        assert where(flat, group="FUNCTION")
    for column in ("calls", "excl_s", "excl_cpu_time"):
        assert sums(table("callpath", folder), column, "rank", "thread") == \
            approx(sums(flat, column, "rank", "thread"))
    assert sums(table("summary", folder), "total_s", "name") == approx(sums(flat, "excl_s", "name"))
    assert sums(table("mpi", "--sites", folder), "calls", "rank", "name") == \
        sums(where(flat, group="MPI"), "calls", "rank", "name")
    assert_sent_equals_received(folder)


def test_the_trace_agrees_with_the_profile(job):
    folder = job[0]
    flat, traced = table("flat", folder), table("flat", "--from", 0, folder)
    keys = ("rank", "thread", "name")
    assert sums(traced, "calls", *keys) == sums(flat, "calls", *keys)
    assert sums(traced, "excl_s", *keys) == approx(sums(flat, "excl_s", *keys), rel=0.01, abs=0.002)
    assert sums(table("messages", folder), "bytes", "src", "dst") == \
        sums(table("comm", folder), "bytes", "src", "dst")

    waited = sums(table("waits", folder), "time_s", "rank")
    for node in table("nodes", folder):
        assert waited.get((node["rank"],), 0) <= node["mpi_s"]
    span = only(table("predict", folder))["measured_s"]
    # The critical path begins where one of the ranks leaves MPI_Init.
    early = max(node["wall_s"] for node in table("nodes", folder)) - span + 0.05
    starts = [row["time_s"] for row in table("log", "--kind", "leave", "--to", early, folder)
              if row["name"] in ("MPI_Init", "MPI_Init_thread")]
    assert sum(row["time_s"] for row in table("critical", folder)) == \
        approx(span, abs=0.02 * span + max(starts) - min(starts))


def test_the_heaps_reports_agree(job):
    folder = job[0]
    heap, sites = table("heap", folder), table("heap", "--by", "site", folder)
    for column in ("allocs", "peak_bytes", "leaked_bytes"):
        assert sums(sites, column, "rank") == sums(heap, column, "rank")
    over_time = table("heap", "--over-time", folder)
    for rank in heap:
        assert max(row["bytes"] for row in where(over_time, rank=rank["rank"])) == \
            rank["peak_bytes"] == rank["user_bytes"] + rank["mpi_bytes"]


def test_the_samples_agree_with_the_counter(job):
    folder = job[0]
    counted = where(table("flat", folder), thread=0, name=".application")
    assert sums(where(table("samples", folder), thread=0), "excl_s", "rank") == \
        approx(sums(counted, "incl_cpu_time", "rank"), rel=0.1, abs=0.1)
    pprof("advise", "--strict", folder)
