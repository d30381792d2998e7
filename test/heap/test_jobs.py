"""The heap of MPI programs."""
import re
import shutil

import pytest

from support.build import PROFRUN, SOURCE
from support.commands import only, pprof, run, table, where
from support.heap_streams import read_heap
from support.mpi import each_mpi, line_of, messages, mpi_named, runs_in

MIB = 1 << 20


@each_mpi
def test_planted_sizes_to_the_byte(mpi, tmp_path):
    assert not messages(mpi.profrun(2, "--heap", mpi.compile("heap/job.c", "-O2", "-w"),
                                    cwd=tmp_path))
    [folder] = runs_in(tmp_path)
    sites, routines = (table("heap", "--by", by, "--strict", folder) for by in ("site", "routine"))
    for rank, peak in enumerate(table("heap", folder)):
        def at(marker):
            row = only([row for row in sites if row["file"].endswith("heap/job.c")], rank=rank,
                       line=line_of("heap/job.c", f"/* {marker} */"))
            return row["owner"], row["peak_bytes"], row["leaked_bytes"]
        assert at("in turn") == ("user", 100000007 + rank, 0)
        assert at("before MPI") == ("user", 12345, 0)
        assert at("after MPI") == ("user", 0, 54321)
        owner, size, leaked = at("from MPI")
        # MPI adds some bookkeeping.
        assert (owner, leaked) == ("mpi", 0) and 7000003 <= size < 7002000
        assert only(routines, rank=rank, name="main")["mapped_bytes"] == 40960
        assert only(routines, rank=rank, name="MPI_Init")["owner"] == "mpi"
        assert only(routines, rank=rank, name="take_turn")["bytes"] == 100000007 + rank
        # MPICH keeps a pointer for each request, and the profiler far more.
        assert all(row["bytes"] <= 3000 * 8 for row in where(routines, name="MPI_Waitall"))
        for owner in ("user", "mpi"):
            assert peak[f"{owner}_bytes"] == sum(row["peak_bytes"]
                                                 for row in where(sites, rank=rank, owner=owner))
        assert read_heap(folder, rank).items() <= peak.items()
    assert not [row for row in sites if "libprof" in row["module"]]
    assert 114 * 10**6 < only(table("heap", "--by", "host", folder))["peak_bytes"] < 150 * 10**6
    if mpi.is_open_mpi:
        assert {row["owner"] for row in sites if "libpmix" in row["module"]} == {"mpi"}


@each_mpi
def test_fortran(mpi, tmp_path):
    mpi.profrun(2, "--heap", mpi.compile("heap/arrays.f90", "-O1"), cwd=tmp_path)
    sites = table("heap", "--by", "site", tmp_path)
    for rank in range(2):
        row = where(sites, rank=rank)[0]
        assert "make_field" in row["function"]
        assert row["line"] == line_of("heap/arrays.f90", "the field")
        assert (row["peak_bytes"], row["leaked_bytes"]) == (8000 * (1001 + rank), 0)


def test_one_rank_alone_with_mpi_s_timers_off(tmp_path):
    mpi = mpi_named("mpich")
    program = mpi.compile("heap/job.c", "-O2", "-w")
    mpi.launch("-n", 1, PROFRUN, "--heap", "--groups=-MPI", program, ":", "-n", 1, PROFRUN, program,
               cwd=tmp_path)
    row = only(table("heap", "--by", "routine", tmp_path), name="MPI_Alloc_mem")
    assert (row["rank"], row["owner"], row["peak_bytes"] // 10000) == (0, "mpi", 700)
    assert "heap profile of rank 1 is missing" in pprof("heap", tmp_path).stderr


@pytest.mark.parametrize("option", ["--heap-threshold=99999999", "--heap-depth=1"])
def test_short_stacks_keep_their_owner_with_mpi_s_timers_off(tmp_path, option):
    mpi = mpi_named("mpich")
    mpi.profrun(1, "--heap", "--groups=-MPI", option, mpi.compile("heap/job.c", "-O2", "-w"),
                cwd=tmp_path)
    row = only(table("heap", tmp_path))
    # The libraries' constructors keep a few blocks.
    assert row["mpi_bytes"] > 7000003 and 0 <= row["user_bytes"] - 100012352 < 100000


def test_an_exit_without_handlers_is_no_damage(tmp_path):
    mpi = mpi_named("mpich")
    mpi.profrun(1, "--heap", mpi.compile("heap/job.c", "-O2", "-w"), "at once", cwd=tmp_path)
    result = pprof("heap", "--strict", tmp_path)
    assert "need not be a leak" in result.stderr and "missing" not in result.stderr


@each_mpi
def test_the_flood(mpi, tmp_path):
    program = mpi.compile(SOURCE / "share/examples/flood.c", "-O2", "-w")
    received = {}
    for mode in ("ready", "late"):
        mpi.profrun(2, "--heap", "-o", mode, program, mode, 50000, cwd=tmp_path)
        routines = table("heap", "--by", "routine", tmp_path / mode, 1)
        row = only(routines, name="allocate_work_space")
        assert (row["owner"], row["allocs"], row["bytes"]) == ("user", 2, 128 * MIB)
        received[mode] = sum(row["bytes"] for row in where(routines, name="MPI_Recv"))
    assert received["ready"] < MIB and received["late"] > 8 * MIB
    text = pprof("heap", "--by", "site", tmp_path / "late", 1, env={"COLUMNS": 80}).stdout
    assert re.search(r"MPI_Recv\n +from flood.c:\d+ in wait_for_last\n", text)
    text = pprof("heap", "ready", "late", cwd=tmp_path).stdout
    assert re.search(r"user +2 +2( +128 MiB){4} +allocate_work_space", text)


def peak_of(events):
    """From heaptrack's raw events, since it takes most of its time to name the stacks."""
    live, now, peak = {}, 0, 0
    unpack = "zstd" if events.suffix == ".zst" else "gzip"
    for line in run(unpack, "-dc", events).stdout.splitlines():
        if line.startswith("+ "):
            _, size, _, address = line.split()
            live[address] = int(size, 16)
            now += live[address]
            peak = max(peak, now)
        elif line.startswith("- "):
            now -= live.pop(line[2:], 0)
    return peak


def test_lammps_against_heaptrack(tmp_path):
    mpi = mpi_named("openmpi")
    if not shutil.which("lmp") or not shutil.which("heaptrack"):
        pytest.skip("lammps and heaptrack are not both installed")
    problem = (SOURCE / "test/apps/in.lj").read_text()
    (tmp_path / "in.lj").write_text(problem.replace("0 10", "0 20").replace("run 500", "run 5"))
    command = ["lmp", "-in", "in.lj", "-log", "none"]
    mpi.profrun(1, "--heap", *command, cwd=tmp_path)
    mpi.run(1, "heaptrack", "--raw", "-o", "peer", *command, cwd=tmp_path)
    [events] = tmp_path.glob("peer.*")
    assert only(table("heap", tmp_path))["peak_bytes"] == pytest.approx(peak_of(events), rel=0.01)
