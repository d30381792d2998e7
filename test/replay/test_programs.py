"""Real programs under each MPI."""
import re
import shutil
from collections import Counter

import pytest

from support.build import PROFRUN, SOURCE
from support.commands import only, pprof, run, table, where
from support.mpi import PROFMPI, each_mpi, first_mpi, line_of, mpi_named

# A case's pattern and routine, the ranks that wait, and the one that is late.
PLANTED = {
    "receive": ("late_sender", "MPI_Recv", [0], 1),
    "probe": ("late_sender", "MPI_Probe", [0], 1),
    "matched_probe": ("late_sender", "MPI_Mprobe", [0], 1),
    "thread": ("late_sender", "MPI_Recv", [0], 1),
    "wait_for_two": ("late_sender", "MPI_Waitall", [0], 2),
    "exchange": ("late_sender", "MPI_Sendrecv", [0], 1),
    "synchronous": ("late_receiver", "MPI_Ssend", [0], 1),
    "large_send": ("late_receiver", "MPI_Wait", [0], 1),
    "barrier": ("barrier", "MPI_Barrier", [0, 1], 2),
    "allreduce": ("n_to_n", "MPI_Allreduce", [0, 2], 1),
    "iallreduce": ("n_to_n", "MPI_Wait", [0, 1], 2),
    "broadcast": ("late_root", "MPI_Bcast", [0, 2], 1),
    "across": ("late_root", "MPI_Bcast", [0], 2),
    "reduce": ("early_root", "MPI_Reduce", [0], 2),
}


@each_mpi
def test_planted_waits_are_recovered(mpi, tmp_path):
    program = mpi.compile("replay/waits.c", "-w", *PROFMPI)
    output = mpi.profrun(3, "--trace", program, cwd=tmp_path).stdout
    came = {(case, int(rank)): float(time) for case, rank, time in map(str.split,
                                                                       output.splitlines())}
    rows = table("waits", tmp_path)

    def in_case(case):
        return [row for row in rows if case in row["path"].split(" => ")]
    for case, (pattern, routine, ranks, late) in PLANTED.items():
        for rank in ranks:
            planted = pytest.approx(came[case, late] - came[case, rank], rel=0.05)
            assert only(in_case(case), rank=rank, pattern=pattern, name=routine,
                        cause_rank=late)["time_s"] == planted, case
            assert sum(row["time_s"] for row in where(in_case(case), rank=rank)) == planted, case
    assert in_case("polling") == []
    assert where(in_case("eager"), pattern="late_receiver") == []
    assert "warning" not in pprof("waits", tmp_path).stderr
    assert f"MPI_Ssend at waits.c:{line_of('replay/waits.c', 'MPI_Ssend')} in synchronous" in \
        pprof("waits", tmp_path, "-n", 99).stdout

    critical = table("critical", tmp_path)
    assert sum(row["time_s"] for row in critical) == pytest.approx(
        max(came.values()) - min(came.values()), abs=0.1)
    for case in ("receive", "synchronous", "barrier", "allreduce", "broadcast", "reduce"):
        assert only(critical, path=f".application => {case}", rank=PLANTED[case][3])["time_s"] > 0.1


@each_mpi
def test_every_message_is_paired(mpi, tmp_path):
    output = mpi.profrun(3, "--trace", mpi.compile("replay/matching.c", "-w"), cwd=tmp_path).stdout
    arrived = [tuple(map(int, row)) for row in re.findall(r"^got (\d+) (\d+) (\d+)", output, re.M)]
    rows = table("messages", tmp_path)
    assert Counter((row["src"], row["dst"], row["bytes"]) for row in rows) == Counter(arrived)
    assert all(row["recv_s"] >= max(row["send_s"], row["post_s"]) for row in rows)
    # Where one call completes one receive, the order of arrival tells which got which message.
    for tag in (2, 7):
        paired = [(1, 0, row["bytes"])
                  for row in sorted(where(rows, tag=tag), key=lambda row: row["recv_s"])]
        assert paired == [message for message in arrived if message in paired] != sorted(paired)
    notes = pprof("waits", tmp_path).stderr
    assert "1 receive was cancelled" in notes and "warning" not in notes

    barriers = where(table("collectives", tmp_path), name="MPI_Barrier")
    assert len(barriers) == 15 and len({row["comm"] for row in barriers}) == 5
    assert all(row["ranks"] == 3 and row["first_exit_s"] >= row["last_enter_s"]
               for row in barriers if "+" not in row["comm"])

    transfers = table("transfers", tmp_path)
    for offset in (0, 300):
        writes = [only(transfers, name="MPI_File_write_at_all", offset=offset + 100 * rank,
                       rank=rank, bytes=100, action="write", ranks=3) for rank in range(3)]
        assert {(row["first_enter_s"], row["last_exit_s"]) for row in writes} == {
            (min(row["enter_s"] for row in writes), max(row["exit_s"] for row in writes))}
    assert [row["bytes"] for row in where(transfers, name="MPI_File_iread_at")] == [50] * 3


def test_the_flood_shows_its_backlog(tmp_path):
    mpi = first_mpi()
    flood = mpi.compile("../share/examples/flood.c", "-w")
    for mode in ("late", "ready"):
        mpi.profrun(2, "--trace", "-o", tmp_path / mode, flood, mode, 20000)
    levels = table("messages", "--in-flight", tmp_path / "late")
    assert max(row["bytes"] for row in levels) == 8 * 20000 and levels[-1]["messages"] == 0
    assert len(levels) <= 1000
    levels = table("messages", "--in-flight", tmp_path / "ready")
    assert max(row["messages"] for row in levels) < 103
    assert "Messages in flight: peak of 20,001" in pprof("messages", "--in-flight",
                                                         tmp_path / "late").stdout


def test_lammps_has_the_messages_of_its_profile(tmp_path):
    if not shutil.which("lmp"):
        pytest.skip("lmp is missing: install lammps")
    (tmp_path / "in.lj").write_text(
        (SOURCE / "test/apps/in.lj").read_text().replace("run 500", "run 40"))
    mpi_named("openmpi").profrun(4, "--trace", "lmp", "-in", "in.lj", "-log", "none", cwd=tmp_path)

    def pairs(*words):
        return [(row["src"], row["dst"], row["messages"], row["bytes"])
                for row in table(*words, tmp_path)]
    assert pairs("messages", "--by", "pair") == pairs("comm") != []
    assert "warning" not in pprof("waits", tmp_path).stderr


def test_a_rank_with_another_clock(tmp_path):
    skew = ["unshare", "--time", "--monotonic", 1000, "--fork"]
    if not shutil.which("unshare") or run(*skew, "true", status=None).returncode:
        pytest.skip("a time namespace needs unshare, and privilege")
    mpi = mpi_named("openmpi")
    command = [PROFRUN, "--trace", mpi.compile("../share/examples/flood.c", "-w"), "ready", 5000]
    mpi.launch("-n", 1, *command, ":", "-n", 1, *skew, *command, cwd=tmp_path,
               env={"PROFMPI_CYCLE_COUNTER": "off"})
    rows = table("messages", tmp_path)
    assert len(rows) == 5051
    assert all(0 <= row["recv_s"] - row["send_s"] < 5 for row in rows)
