"""Reading OTF2 archives."""
import os
import random

import pytest

from support.build import CONFIG
from support.commands import only, pprof, run, table, where
from support.exported import needs_otf2, perfetto
from support.mpi import compile_serial
from support.outside import outside_data

pytestmark = needs_otf2
MUTATIONS = int(os.environ.get("PROF_TEST_FUZZ_MUTATIONS", 60))


def write_archive(folder, calls=1, ahead_ms=0):
    run(compile_serial("convert/archive.c", *CONFIG["OTF2_LIBS"].split()), folder / "a", calls,
        ahead_ms)
    return folder / "a/traces.otf2"


def test_messages_in_world_ranks(tmp_path):
    rows = table("messages", "--strict", write_archive(tmp_path))
    assert [(row["src"], row["dst"], row["bytes"], round(row["send_s"] * 1000) + 1,
             round(row["recv_s"] * 1000) + 1) for row in rows] == [
        (0, 1, 100, 10, 17), (0, 1, 200, 12, 15), (2, 1, 300, 30, 32), (2, 2, 400, 33, 35)]


def test_processes_of_one_host_may_have_different_clocks(tmp_path):
    anchor = write_archive(tmp_path, ahead_ms=100)
    rows = table("messages", anchor)
    assert len(rows) == 4 and all(row["recv_s"] >= row["send_s"] for row in rows)
    assert "clocks disagreed" in pprof("waits", anchor).stderr


def test_operations_and_metrics(tmp_path):
    anchor = write_archive(tmp_path)
    flat = table("flat", anchor)
    assert {row["name"] for row in where(flat, group="MPI")} == {
        f"MPI_{name}" for name in "Send Irecv Wait Ibcast Barrier File_write Put".split()}
    assert only(flat, rank=1, thread=1, name="MPI_Wait")["incl_s"] == pytest.approx(0.001)
    assert only(flat, rank=0, name="work")["excl_PAPI_TOT_CYC"] == 750
    assert only(table("io", anchor), file="out.dat")["bytes"] == 900
    assert only(table("events", anchor), name="level")["mean"] == -3
    assert {(row["rank"], round(row["time_s"] * 1000), row["cause_rank"])
            for row in where(table("waits", anchor), pattern="barrier")} == {(0, 6, 2), (1, 3, 2)}
    records = where(perfetto(anchor), ph="i", pid=1)
    assert only(records, name="one-sided")["args"]["peer"] == 2
    broadcast = only(records, ts=39000)["args"]
    assert (broadcast["shape"], broadcast["root"], broadcast["ordinal"]) == ("one to all", 2, 0)
    assert only(records, name="complete")["args"]["request"] == broadcast["request"]
    assert str(anchor) in pprof(anchor.parent).stdout


@pytest.mark.parametrize("share", [0.1, 0.5, 0.99])
def test_a_cut_file_gives_what_is_intact(share, tmp_path):
    anchor = write_archive(tmp_path, 40000)
    file = tmp_path / "a/traces/30.evt"
    os.truncate(file, int(share * file.stat().st_size))
    assert "30.evt is cut short" in pprof("--strict", anchor, status=1).stderr
    work = only(table("flat", anchor), rank=2, name="work")
    assert work["calls"] == pytest.approx(40000 * share, abs=25)
    assert work["incl_s"] == pytest.approx(work["calls"] / 1000, abs=0.0011)
    assert len(table("messages", anchor)) == 4


@pytest.mark.parametrize("name, status", [
    ("traces/10.evt", 1), ("traces/20.def", 1), ("traces.def", 2)])
def test_a_missing_file_is_named(name, status, tmp_path):
    anchor = write_archive(tmp_path)
    (anchor.parent / name).unlink()
    assert f"{name} is missing" in pprof("--strict", anchor, status=status).stderr
    assert status == 2 or only(table("flat", anchor), rank=2, name="MPI_Send")["calls"] == 2


def test_a_crash_of_the_library_costs_the_rest_of_one_thread(tmp_path):
    anchor = write_archive(tmp_path)
    env = {"LD_PRELOAD": compile_serial("convert/crashing_library.c", "-shared", "-fPIC",
                                        *CONFIG["OTF2_LIBS"].split())}
    assert "thread 0 of rank 1" in pprof("--strict", anchor, env=env, status=1).stderr
    flat = table("flat", anchor, env=env)
    assert {row["name"] for row in where(flat, rank=1, thread=0)} == {".application", "MPI_Irecv"}
    assert only(flat, rank=1, thread=1, name="MPI_Wait")["calls"] == 1
    assert only(flat, rank=2, name="MPI_Send")["calls"] == 2


def test_no_damage_crashes_pprof(tmp_path):
    anchor, choose = write_archive(tmp_path), random.Random(1)
    files = sorted(path for path in anchor.parent.rglob("*") if path.is_file())
    for _ in range(MUTATIONS):
        file = choose.choice(files)
        intact = file.read_bytes()
        damaged = bytearray(intact)
        for _ in range(choose.randint(1, 4)):
            damaged[choose.randrange(len(damaged))] = choose.choice([0, 255, choose.randrange(256)])
        file.write_bytes(damaged[:choose.choice([None, None, choose.randrange(len(damaged))])])
        result = pprof("waits", anchor, status=None)
        assert result.returncode in (0, 2), f"{file.name}: {file.read_bytes().hex()}"
        assert all(line.startswith("pprof: ") for line in result.stderr.splitlines())
        file.write_bytes(intact)


@pytest.mark.parametrize("name", ["ping-pong", "ping-pong-papi"])
def test_score_ps_traces(name):
    anchor = outside_data("otf2") / name / "traces.otf2"
    assert [(row["src"], row["dst"], row["messages"], row["bytes"])
            for row in table("comm", anchor)] == [(0, 1, 8, 4177920), (1, 0, 8, 4177920)]
    assert len(table("messages", "--strict", anchor)) == 16
    assert sum(row["calls"] for row in table("flat", anchor) if row["name"] != ".application") == 42
