"""Automatic timers in MPI jobs, in traces, in real programs, and in jobs that are cut short."""
import re
import shutil

import pytest

from support.apps import INPUTS, installed
from support.build import PROFRUN, SOURCE
from support.commands import only, pprof, table, where
from support.functions import COUNTED, HOOKS, build, calls_in, each_way, needs_patching, profile
from support.jobs import assert_consistent, kill_all, started
from support.mpi import PROF, each_mpi, line_of, messages, mpi_named
from support.reader import read_run


@each_mpi
def test_mpi_calls_and_blocks_keep_their_true_callers(mpi, tmp_path):
    needs_patching()
    result = mpi.profrun(2, "--functions", "--heap", "--stack-depth=4",
                         mpi.compile("functions/programs/callers.c", "-O2"), cwd=tmp_path)
    assert messages(result) == []
    only(table("callpath", tmp_path), rank=1,
         path=".application => main => step => synchronise => MPI_Barrier")
    site = only(table("mpi", "--sites", tmp_path), rank=1, name="MPI_Barrier")
    assert (site["function"], site["line"]) == (
        "synchronise", line_of("functions/programs/callers.c", "the barrier"))
    assert only(table("heap", "--by", "site", tmp_path), rank=0, bytes=12345)["function"] == \
        "allocate"


@each_way
@pytest.mark.parametrize("language", COUNTED)
def test_the_trace_has_every_call(way, language, tmp_path):
    sources, planted = COUNTED[language]
    profile(way, sources, tmp_path, options=["--trace"])

    def calls(*window):
        return {(row["thread"], row["path"]): row["calls"]
                for row in table("callpath", *window, tmp_path)}
    assert calls_in(tmp_path) == planted and calls("--from", 0) == calls()
    events = table("log", tmp_path)
    for name, count in planted.items():
        assert [len(where(events, name=name, event=kind)) for kind in ("enter", "leave")] == \
            [count, count]


@each_way
def test_a_job_that_is_watched_and_then_killed(way, tmp_path):
    if way == "patches":
        needs_patching()
    program = build("hot.c", *PROF, *[HOOKS] * (way == "hooks"))
    env = {"PROFMPI_LIVE_DIR": tmp_path, "PROFMPI_DIR": tmp_path / "runs"}

    def assert_is_known():
        assert only(table("nodes", tmp_path / "runs"))["where"].endswith("wait_for_the_end")
        rows = table("functions", tmp_path / "runs")
        assert only(rows, name="tiny")["state"] == "throttled"
        assert only(rows, name="calls_tiny")["file"].endswith("hot.c")

    with started(PROFRUN, "--functions", "--throttle-below=1ms", program, "waits", env=env) as job:
        assert_is_known()
        screen = pprof("watch", "--count=1", tmp_path / "runs").stdout
        assert "wait_for_the_end" in screen and "tiny [throttled]" in screen
        kill_all([job.pid])
    assert_is_known()
    assert only(table("nodes", tmp_path / "runs"))["status"].startswith("killed")
    assert_consistent(tmp_path / "runs")


def test_a_stored_run(tmp_path):
    stored = shutil.copytree(SOURCE / "test/fixtures/functions-1", tmp_path / "stored.prof")
    rows = {row["name"]: row for row in table("functions", "--strict", stored)}
    assert [rows[name]["state"] for name in ("main", "marked", "crowded")] == \
        ["timed", "throttled", "skipped"]
    states = ["timed", "throttled", "skipped"]
    assert {row.name: (states[row.state], row.file, row.line or "", row.library, row.reason)
            for row in read_run(stored).ranks[0].functions} == {
        name: tuple(row[key] for key in ("state", "file", "line", "library", "reason"))
        for name, row in rows.items()}


def test_lammps_and_its_library(tmp_path):
    needs_patching()
    mpi = mpi_named("openmpi")
    (tmp_path / "in.lj").write_text((INPUTS / "in.lj").read_text().replace("run 500", "run 200"))
    command = (installed("lmp", "lammps"), "-in", "in.lj", "-log", "none")
    bare = mpi.run(2, *command, cwd=tmp_path)
    patched = mpi.profrun(2, "--functions=liblammps", *command, cwd=tmp_path)
    thermodynamics = re.compile(r"^ +\d+00 .*", re.MULTILINE)
    assert thermodynamics.findall(patched.stdout) == thermodynamics.findall(bare.stdout) != []
    assert messages(patched) == []
    calls = calls_in(tmp_path)
    assert calls["LAMMPS_NS::PairLJCut::compute(int, int)"] == 2 * 201 and len(calls) > 200
