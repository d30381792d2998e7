"""How jobs start and end, and jobs whose ranks differ."""
import shutil

import pytest

from support.build import PROFRUN
from support.commands import only, pprof, run, table, where
from support.expected import assert_sent_equals_received
from support.mpi import PROFMPI, each_mpi, messages, mpi_named, runs_in
from support.reader import read_run

pytestmark = each_mpi


def linked(mpi):
    return mpi.compile("mpi/job.c", *PROFMPI)


def unlinked(mpi):
    return mpi.compile("mpi/job.c", "-DPROF_DISABLE")


def statuses(folder):
    return {row["rank"]: row["status"] for row in table("nodes", folder)}


def calls_of(folder, rank=0):
    return {row["name"]: row["calls"] for row in where(table("mpi", folder), rank=rank)}


def assert_whole_ring(folder, ranks):
    assert len(runs_in(folder)) == 1
    assert statuses(folder) == dict.fromkeys(range(ranks), "complete")
    assert {(row["src"], row["dst"]): row["bytes"] for row in table("comm", folder)} == {
        (rank, (rank + 1) % ranks): 8 for rank in range(ranks)}
    assert_sent_equals_received(folder)


def test_a_job_is_one_folder_of_two_files(mpi, tmp_path):
    result = mpi.run(4, linked(mpi), "ring", cwd=tmp_path)
    assert (result.stdout, result.stderr) == ("", "")
    found = read_run(tmp_path)
    assert sorted(path.name for path in found.folder.iterdir()) == ["profile.pmpi", "run.pmpi"]
    assert found.keys["command"] == f"{linked(mpi)} ring"
    assert ("Open MPI" if mpi.is_open_mpi else "MPICH") in found.keys["mpi_library"]
    assert_whole_ring(tmp_path, 4)


def test_without_mpiexec(mpi, tmp_path):
    run(linked(mpi), cwd=tmp_path, env=mpi.environment)
    assert_whole_ring(tmp_path, 1)


def test_timers_at_every_stage(mpi, tmp_path):
    assert messages(mpi.run(2, mpi.compile("mpi/order.cpp", *PROFMPI), cwd=tmp_path)) == []
    inside = ["before init", "MPI_Init_thread", "inside", "MPI_Finalize", "after finalize",
              "atexit"]
    outside = ["static constructor", "whole life", "static destructor", "destructor function"]
    assert {row["path"]: row["calls"] for row in where(table("callpath", tmp_path), rank=1)} == {
        ".application": 1, **{f".application => {name}": 1 for name in outside},
        **{f".application => whole life => {name}": 1 for name in inside}}


@pytest.mark.parametrize("case", ["imbalance", "imbalance_off_main_thread"])
def test_planted_imbalance(mpi, tmp_path, case):
    slept = float(mpi.run(2, linked(mpi), case, cwd=tmp_path).stdout)
    work = only(table("summary", tmp_path), name="work")
    assert (work["min_rank"], work["max_rank"]) == (0, 1)
    assert work["min_s"] == pytest.approx(slept, abs=0.01)
    metrics = {row["metric"]: row["value"] for row in table("efficiency", tmp_path)}
    assert metrics["load_balance"] == pytest.approx(work["mean_s"] / work["max_s"], abs=0.03)
    assert metrics["communication"] > 0.85


def test_a_warning_comes_once_for_the_job(mpi, tmp_path):
    said = messages(mpi.run(4, linked(mpi), "same_mistake_everywhere", cwd=tmp_path))
    assert sorted(("never started" in line, "left open" in line) for line in said) == [
        (False, True), (True, False)]


@pytest.mark.parametrize("case, text", [("no_finalize", "MPI_Finalize"), ("aborts", "MPI_Abort")])
def test_other_endings_keep_their_status(mpi, tmp_path, case, text):
    bare = mpi.run(1, unlinked(mpi), case, cwd=tmp_path, status=None)
    mpi.run(1, linked(mpi), case, cwd=tmp_path, status=bare.returncode)
    assert text in statuses(tmp_path)[0]
    assert calls_of(tmp_path)["MPI_Comm_size"] == 1


def test_the_profile_is_safe_once_finalize_returns(mpi, tmp_path):
    mpi.run(2, linked(mpi), "quick_exit_after_finalize", cwd=tmp_path)
    assert calls_of(tmp_path, 1)["MPI_Barrier"] == 1


def test_much_measured_after_finalize_goes_to_a_side_file(mpi, tmp_path):
    mpi.run(2, linked(mpi), "much_after_finalize", cwd=tmp_path)
    assert_whole_ring(tmp_path, 2)
    assert sum(row["name"].startswith("late") for row in table("flat", tmp_path)) == 4000


def test_callbacks_in_finalize_neither_hang_nor_go_uncounted(mpi, tmp_path):
    mpi.run(2, linked(mpi), "callback_in_finalize", cwd=tmp_path, timeout=30)
    paths = table("callpath", tmp_path)
    assert only(paths, path=".application => MPI_Finalize => MPI_Barrier")["rank"] == 0
    top = [row["incl_s"] for row in where(paths, rank=0) if row["path"].count("=>") == 1]
    assert only(table("nodes", tmp_path), rank=0)["mpi_s"] == pytest.approx(sum(top))


def test_longjmp_out_of_an_error_handler(mpi, tmp_path):
    mpi.run(1, linked(mpi), "jump_out_of_mpi", cwd=tmp_path)
    assert {".application => MPI_Barrier", ".application => afterwards => MPI_Sendrecv_replace"} \
        <= {row["path"] for row in table("callpath", tmp_path)}


def test_an_abort_that_an_error_handler_jumps_to(mpi, tmp_path):
    program = mpi.compile("mpi/job.c", "-O2", *PROFMPI)
    assert mpi.run(1, program, "aborts_in_handler", cwd=tmp_path, status=None).returncode != 0
    assert "MPI_Abort" in statuses(tmp_path)[0]


def test_a_routine_inside_its_own_callback_counts(mpi, tmp_path):
    mpi.run(1, linked(mpi), "frees_in_callback", cwd=tmp_path)
    assert calls_of(tmp_path)["MPI_Comm_free"] == 2


def test_stacks_stay_within_the_limit_on_paths(mpi, tmp_path):
    [warning] = messages(mpi.profrun(1, "--stack-depth=16", "--max-paths=800", unlinked(mpi),
                                     "many_stacks", cwd=tmp_path))
    assert "PROFMPI_MAX_PATHS" in warning
    assert len(read_run(tmp_path).ranks[0].threads[0].nodes) < 110
    assert calls_of(tmp_path)["MPI_Comm_rank"] == 1 + 2 ** 12


def test_a_type_freed_by_another_thread_during_the_send(mpi, tmp_path):
    mpi.run(1, linked(mpi), "frees_type_during_send", cwd=tmp_path)
    assert only(table("mpi", tmp_path), name="MPI_Ssend")["bytes_sent"] == 48
    assert_sent_equals_received(tmp_path)


def test_a_mistake_in_profruns_options_is_named_once(mpi, tmp_path):
    [message] = messages(mpi.profrun(3, "--conters=x", "true", cwd=tmp_path, status=2))
    assert "--counters" in message


def test_the_programs_own_pmpi_calls_do_not_count(mpi, tmp_path):
    mpi.run(2, linked(mpi), "own_profiling_calls", cwd=tmp_path)
    assert calls_of(tmp_path) == {"MPI_Init": 1, "MPI_Comm_rank": 1, "MPI_Comm_size": 1}
    assert statuses(tmp_path) == {0: "complete", 1: "complete"}


def test_a_start_that_we_did_not_see(mpi, tmp_path):
    [warning] = messages(mpi.run(2, linked(mpi), "hidden_start", cwd=tmp_path))
    assert "PMPI_Init" in warning
    assert_whole_ring(tmp_path, 2)


def test_errno_is_kept(mpi, tmp_path):
    mpi.run(1, linked(mpi), "keeps_errno", cwd=tmp_path)
    assert calls_of(tmp_path)["MPI_Wtime"] == 1


def test_pcontrol_pauses_and_resumes(mpi, tmp_path):
    assert messages(mpi.run(2, linked(mpi), "pauses", cwd=tmp_path)) == []
    flat = where(table("flat", tmp_path), rank=0)
    assert not where(flat, name="unseen") and not where(flat, name="MPI_Comm_dup")
    straddles, around = (only(flat, name=name)["incl_s"] for name in ("straddles", "around"))
    assert 0.02 <= straddles <= around < 0.25
    assert only(flat, name="MPI_Pcontrol")["calls"] == 3
    assert only(table("nodes", tmp_path), rank=0)["wall_s"] > 0.3
    assert [(row["messages"], row["bytes"]) for row in table("comm", tmp_path)] == [(2, 12)] * 2
    assert sorted(row["bytes"] for row in table("comm", "--by", "comm", tmp_path)) == [8, 16]


def test_communicators_have_names_and_one_identity(mpi, tmp_path):
    mpi.run(4, linked(mpi), "communicators", cwd=tmp_path)
    by_length = {}
    for rank, process in read_run(tmp_path).ranks.items():
        for flow in process.threads[0].flows:
            comm = process.communicators[flow.communicator - 1]
            by_length.setdefault(flow.bytes // 4, []).append(
                (comm.identity, comm.name, rank, flow.dst))
    identities = {length: {entry[0] for entry in entries} for length, entries in by_length.items()}
    assert [len(identities[length]) for length in range(1, 9)] == [1] * 8
    assert len(set.union(*identities.values())) == 8
    assert [entry[1:] for entry in by_length[2]] == [("half", 1, 3), ("half", 3, 1)]
    assert {entry[1] for entry in by_length[4]} == {"named afterwards"}
    assert [entry[2:] for entry in by_length[6]] == [(0, 3), (1, 2), (2, 1), (3, 0)]
    assert len(table("comm", "--by", "comm", tmp_path)) == 8


def test_requests_completed_by_another_thread(mpi, tmp_path):
    mpi.run(1, linked(mpi), "threads", cwd=tmp_path)
    row = only(table("mpi", tmp_path), name="MPI_Irecv")
    assert (row["calls"], row["bytes_recv"]) == (8000, 32000)
    assert_sent_equals_received(tmp_path)


def test_sessions_without_mpi_init(mpi, tmp_path):
    assert messages(mpi.run(3, linked(mpi), "sessions", cwd=tmp_path)) == []
    assert ("MPI_Init" in calls_of(tmp_path)) != mpi.has("MPI_Session_init")
    assert_whole_ring(tmp_path, 3)


def test_rank_0s_settings_govern(mpi, tmp_path):
    mpi.launch("-n", 1, "env", "PROFMPI_DIR=chosen", "PROFMPI_COUNTERS=cpu_time", linked(mpi), ":",
               "-n", 1, "env", "PROFMPI_DIR=other", "PROFMPI_ENABLE=0", linked(mpi), ":",
               "-n", 1, linked(mpi), cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["chosen"]
    assert_whole_ring(tmp_path / "chosen", 3)
    for row in where(table("flat", tmp_path / "chosen"), name="MPI_Barrier"):
        assert row["excl_cpu_time"] > 0
    assert calls_of(tmp_path / "chosen", 1)["MPI_Init"] == 1


def test_rank_0_can_turn_the_job_off(mpi, tmp_path):
    result = mpi.launch("-n", 1, "env", "PROFMPI_ENABLE=0", linked(mpi), ":", "-n", 1, linked(mpi),
                        cwd=tmp_path)
    assert result.stderr == "" and list(tmp_path.iterdir()) == []


def test_two_programs_in_one_job(mpi, tmp_path):
    other = shutil.copy(unlinked(mpi), tmp_path / "other")
    mpi.launch("-n", 1, linked(mpi), ":", "-n", 2, PROFRUN, other, cwd=tmp_path)
    assert_whole_ring(tmp_path, 3)
    assert read_run(tmp_path).ranks[2].attributes["command"] == str(other)
    assert {row["function"] for row in where(table("mpi", "--sites", tmp_path),
                                             name="MPI_Barrier")} == {"ring"}


@pytest.mark.parametrize("flags", [(), ("--no-collectives",)], ids=["detected", "declared"])
def test_only_some_ranks_profiled(mpi, tmp_path, flags):
    result = mpi.launch("-n", 1, unlinked(mpi), ":", "-n", 2, PROFRUN, *flags, unlinked(mpi),
                        cwd=tmp_path, timeout=30)
    assert len(messages(result)) == (0 if flags else 1)
    assert len(runs_in(tmp_path)) == 1
    assert statuses(tmp_path).items() >= {1: "complete", 2: "complete"}.items()
    assert calls_of(tmp_path, 2)["MPI_Barrier"] == 1
    assert "rank 0" in pprof(tmp_path).stderr.lower()


def test_a_late_rank_is_waited_for_with_a_hint_about_unprofiled_ones(tmp_path, mpi):
    late = mpi.compile("mpi/late_start.c", "-shared", "-fPIC")
    result = mpi.launch("-n", 1, linked(mpi), ":", "-n", 1, "env", f"LD_PRELOAD={late}", PROFRUN,
                        linked(mpi), cwd=tmp_path)
    [hint] = messages(result)
    assert "--no-collectives" in hint
    assert_whole_ring(tmp_path, 2)


def test_the_launcher_of_another_mpi_is_named_as_the_cause(mpi, tmp_path):
    other = mpi_named("mpich" if mpi.name == "openmpi" else "openmpi")
    result = other.run(2, linked(mpi), cwd=tmp_path, env=mpi.environment, status=None)
    if "unsupported PMI version" in result.stderr:
        pytest.skip("this MPICH refuses the other launcher by itself")
    assert result.returncode == 0, result.stderr
    assert ["use the launcher of the MPI" in line for line in messages(result)] == [True, True]
    assert [statuses(folder) for folder in runs_in(tmp_path)] == [{0: "complete"}] * 2


def test_programs_without_mpi_under_mpiexec_make_one_run_each(mpi, tmp_path):
    mpi.run(3, "bash", "-c", '"$0" /bin/true; "$0" /bin/echo; true', PROFRUN, cwd=tmp_path)
    assert [(folder.name.split(".")[0], sorted(read_run(folder).ranks))
            for folder in runs_in(tmp_path)] == [("echo", [0, 1, 2]), ("true", [0, 1, 2])]


def test_a_rank_that_cannot_write_does_not_stop_the_others(mpi, tmp_path):
    result = mpi.launch("-n", 1, linked(mpi), ":", "-n", 1, linked(mpi), "cannot_write",
                        cwd=tmp_path, env={"HOME": tmp_path})
    assert "rank 1 cannot write its profile" in result.stderr
    assert statuses(tmp_path)[0] == "complete"


@pytest.mark.parametrize("way", ["linked", "preloaded"])
def test_a_spawned_job_is_a_run_that_names_its_parent(mpi, tmp_path, way):
    if mpi.run(1, unlinked(mpi), "spawns", cwd=tmp_path, status=None).returncode != 0:
        # Debian's MPICH is built for UCX, where it cannot spawn at all.
        mpi = mpi_named("openmpi")
    if way == "linked":
        mpi.run(1, linked(mpi), "spawns", cwd=tmp_path, env={"PROFMPI_DIR": tmp_path})
    elif mpi.is_open_mpi:
        mpi.profrun(1, unlinked(mpi), "spawns", cwd=tmp_path)
    else:
        run(PROFRUN, mpi.config("EXEC"), "-n", 1, unlinked(mpi), "spawns", cwd=tmp_path,
            env=mpi.environment)
    parent, child = sorted(map(read_run, runs_in(tmp_path)), key=lambda found: len(found.ranks))
    assert child.keys["parent"] == parent.folder.name and "parent" not in parent.keys
    assert only(table("mpi", parent.folder), name="MPI_Send")["bytes_sent"] == 4
    assert only(table("mpi", child.folder), name="MPI_Recv")["bytes_recv"] == 4
