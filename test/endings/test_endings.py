"""However a process ends, pprof reports what it measured, and the ending itself is unchanged."""
import os
import platform
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.build import LIB, PROFRUN, SOURCE
from support.commands import only, pprof, run, table, where
from support.jobs import assert_consistent, kill_all, mpi_job, started, victim, wait_until
from support.mpi import PROF, compile_serial, each_mpi, first_mpi, messages, runs_in
from support.planted import chunk, pairs

KILLED = "killed (SIGKILL, _exit or exec)"


def steps_in(runs, rank=0):
    return sum(row["calls"] for row in where(table("flat", runs), rank=rank, name="step"))


def ending(runs, rank=0):
    row = only(table("nodes", runs), rank=rank)
    return row["status"], row["where"]


def wipe(live):
    assert list(live.iterdir())
    shutil.rmtree(live)


@pytest.mark.parametrize("case, exit_status, status", [
    ("kill_self", -9, KILLED), ("exit_while_dying", -15, "killed by SIGTERM"),
    ("exit_before_delivery", -15, "killed by SIGTERM"), ("children", -9, KILLED),
    ("segfault", -11, "crashed with SIGSEGV"), ("overflow", -11, "crashed with SIGSEGV"),
    ("handled_crash", -11, "crashed with SIGSEGV"),
    ("crash_in_thread", -11, "crashed with SIGSEGV"),
    ("crash_by_abort", -6, "crashed with SIGABRT"), ("double_free", -6, "crashed with SIGABRT")])
def test_everything_so_far_is_reported(case, exit_status, status, env, runs, live):
    result = run(victim(), case, env=env, status=exit_status)
    assert result.stdout == ("handled\n" if case == "handled_crash" else "")
    assert messages(result) == []
    assert f"{status}, in outer => inner" in pprof(runs).stdout
    assert list(live.iterdir()) == []
    assert ending(runs) == (status, "outer => inner")
    step = only(table("flat", runs), name="step")
    assert (step["calls"], step["excl_cells"]) == (100, 300)
    assert only(table("events", runs))["mean"] == pytest.approx(49.5)
    assert only(table("info", runs), key="metadata.mesh")["value"] == "fine"
    assert_consistent(runs)


def test_leaving_by_underscore_exit_is_an_ordinary_end(env, runs, live):
    run(victim(), "leave_at_once", env=env, status=7)
    assert list(live.iterdir()) == []
    row = only(table("nodes", runs))
    assert (row["status"], row["exit_code"], steps_in(runs)) == ("complete", 7, 100)


def test_a_fault_that_was_survived_is_not_the_cause_of_death(env, runs):
    run(victim(), "survived_fault", env=env, status=-9)
    assert ending(runs) == (KILLED, "outer => inner => later")


def test_a_signal_that_the_program_waits_for_forces_a_checkpoint(env, runs, live):
    with started(victim(), "waits_for_signal", env=env) as process:
        wipe(live)
        process.terminate()
        process.wait()
    assert (ending(runs)[0], steps_in(runs)) == ("ended after SIGTERM", 100)


def test_a_programs_thread_sanitizer_finds_no_race_of_ours(env):
    program = compile_serial("endings/victim.c", "-D_GNU_SOURCE", "-w", "-fsanitize=thread", *PROF)
    assert run("setarch", platform.machine(), "-R", program, "race_free", env=env).stderr == ""


def test_a_plug_in_with_the_static_library_may_be_unloaded(env, runs):
    plugin = compile_serial("timers/plugin.c", "-shared", "-fPIC", '-DNAME="plugged in"',
                            LIB / "libprof.a", "-ldl")
    run(compile_serial("endings/unloads.c", "-ldl"), plugin, env=env)
    assert only(table("flat", runs), name="plugged in")["calls"] == 1


def test_an_open_timer_ends_at_the_last_known_moment(env, runs):
    with started(victim(), "hang", env=env) as process:
        begun = time.monotonic()
        time.sleep(0.5)
        process.kill()
        waited = time.monotonic() - begun
    assert only(table("flat", runs), name="inner")["incl_s"] == pytest.approx(waited, abs=0.1)


def test_by_default_the_image_is_in_shared_memory_until_it_is_recovered(tmp_path):
    with started(victim(), "grow_and_hang", cwd=tmp_path) as process:
        [image] = Path("/dev/shm").glob(f"profmpi-*-{process.pid}-*")
        assert image.stat().st_mode & 0o777 == 0o600
        assert ending(tmp_path) == ("running", "outer => inner")
    assert len(table("flat", tmp_path)) == 60004
    assert not image.exists()


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGXCPU", "SIGUSR2"])
def test_a_fatal_signal_forces_a_checkpoint(name, env, runs, live):
    with started(victim(), "hang_after_dump", env=env,
                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        wipe(live)
        process.send_signal(getattr(signal, name))
        assert process.wait() == -getattr(signal, name)
    assert ending(runs) == (f"killed by {name}", "outer => inner")
    assert steps_in(runs) == 150


def test_after_a_fatal_signal_nothing_waits_to_be_recovered(env, live):
    with started(victim(), "hang", env=env) as process:
        process.terminate()
        process.wait()
    assert list(live.iterdir()) == []


def test_the_programs_own_handler_is_unchanged(env, runs, live):
    with started(victim(), "own_handler", env=env) as process:
        wipe(live)
        process.terminate()
        assert (process.communicate(), process.returncode) == (("handled\n", ""), 42)
    assert ending(runs) == ("ended after SIGTERM", "outer => inner")
    assert steps_in(runs) == 150


def test_a_program_that_survives_its_signals_completes(env, runs, live):
    run(victim(), "graceful", env=env)
    assert ending(runs) == ("complete", "")
    assert list(live.iterdir()) == list(runs.glob("*/checkpoint*")) == []


def test_an_ignored_signal_stays_ignored(env, runs):
    with started(victim(), "finish_on_input", env=env,
                 preexec_fn=lambda: signal.signal(signal.SIGTERM, signal.SIG_IGN)) as process:
        process.terminate()
        process.communicate()
        assert process.returncode == 0
    assert ending(runs)[0] == "complete"


def test_a_static_link_is_guarded_too(env, runs, live):
    program = compile_serial("endings/victim.c", "-D_GNU_SOURCE", "-w", LIB / "libprof.a", "-ldl")
    with started(program, "hang_after_dump", env=env) as process:
        wipe(live)
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert (ending(runs)[0], steps_in(runs)) == ("killed by SIGTERM", 150)
    assert run(program, "handled_crash", env=env, status=-11).stdout == "handled\n"


def test_the_core_dump_is_that_of_the_fault(env, tmp_path):
    limit = resource.getrlimit(resource.RLIMIT_CORE)[1]
    if limit == 0 or not Path("/proc/sys/kernel/core_pattern").read_text().startswith("core"):
        pytest.skip("cores do not go to the working folder, and changing that needs privilege")
    with started(victim(), "segfault", env=env, cwd=tmp_path, ready=0, preexec_fn=lambda:
                 resource.setrlimit(resource.RLIMIT_CORE, (limit, limit))) as process:
        status = os.waitpid(process.pid, 0)[1]
    assert os.WCOREDUMP(status) and os.WTERMSIG(status) == signal.SIGSEGV
    [core] = tmp_path.glob("core*")
    stack = run("gdb", "-batch", "-ex", "bt", victim(), core).stdout
    assert "segfault" in [line for line in stack.splitlines() if line.startswith("#0")][-1]


def test_without_the_hosts_storage_one_interval_is_lost(env, runs, live):
    with started(victim(), "tick", env={**env, "PROFMPI_CHECKPOINT": 1}) as process:
        begun = time.monotonic()
        wipe(live)
        time.sleep(2.7)
        assert ending(runs)[0] == "running"
        process.kill()
        lived = time.monotonic() - begun
    assert ending(runs)[0] == "killed after its last checkpoint"
    assert lived - 1.2 < assert_consistent(runs)[0] < lived + 0.5
    assert len(list(runs.glob("*/*"))) == 2


def test_a_child_that_lives_on_does_not_hide_its_parents_death(env, runs):
    with started(victim(), "outliving_child", env=env, ready=0) as process:
        process.wait()
        assert (ending(runs)[0], steps_in(runs)) == (KILLED, 100)


def test_exec_keeps_both_programs(env, runs, live):
    run(victim(), "exec_again", env=env)
    assert list(live.iterdir()) == []
    assert sorted((ending(folder)[0], steps_in(folder)) for folder in runs_in(runs)) == [
        ("complete", 100), (KILLED, 100)]


@pytest.mark.parametrize("script", ['"$0" finish; true', 'exec "$0" finish'])
@pytest.mark.parametrize("flag", ["--counters=cpu_time", "--files"])
def test_a_launcher_script_leaves_nothing(script, flag, env, runs, live):
    run(PROFRUN, flag, "sh", "-c", script, victim(), env=env)
    assert list(live.iterdir()) == [] and len(runs_in(runs)) == 1
    assert (ending(runs)[0], steps_in(runs)) == ("complete", 100)


def test_our_thread_does_not_keep_the_process_alive(env, runs):
    result = run(victim(), "main_thread_exits", env={**env, "PROFMPI_MONITOR": 1}, timeout=20)
    assert result.stdout == "flushed at exit\n"
    assert (ending(runs)[0], steps_in(runs)) == ("complete", 105)


def test_a_renamed_run_and_a_copied_one_are_recovered(env, runs, live, tmp_path):
    run(victim(), "kill_self", env=env, status=-9)
    [folder] = runs_in(runs)
    shutil.copytree(folder, tmp_path / "copy")
    assert steps_in(tmp_path / "copy") == steps_in(folder) == 100
    run(victim(), "kill_self", env={**env, "PROFMPI_DIR": tmp_path / "other"}, status=-9)
    runs_in(tmp_path / "other")[0].rename(tmp_path / "renamed")
    assert steps_in(tmp_path / "renamed") == 100
    assert list(live.iterdir()) == []


def test_the_next_job_on_the_host_recovers_a_killed_one(env, runs, live, tmp_path):
    run(victim(), "kill_self", env=env, status=-9)
    [image] = live.iterdir()
    with started(victim(), "hang", env={**env, "PROFMPI_DIR": tmp_path / "next"}):
        wait_until(lambda: not image.exists())
    assert steps_in(runs) == 100


def test_a_damaged_image_gives_way_to_the_checkpoint(env, runs, live):
    with started(victim(), "hang_after_dump", env=env):
        pass
    [image] = live.iterdir()
    os.truncate(image, image.read_bytes().rindex(b".prof\0") + 8)
    assert f"{image} is damaged" in pprof("--strict", runs, status=1).stderr
    assert steps_in(runs) in (100, 150)


@pytest.mark.parametrize("stored", sorted((SOURCE / "test/fixtures").glob("image-*")),
                         ids=lambda path: path.name)
def test_a_stored_image_of_each_layout(stored, env, runs, live):
    shutil.copy(stored / "profmpi-0.live", live)
    runs.mkdir()
    name = (stored / "name").read_text().strip()
    (runs / "run.pmpi").write_bytes(chunk(1, pairs({"name": name, "ranks": 2})))
    row = only(table("nodes", runs, env=env))
    assert (row["rank"], row["status"], row["where"]) == (1, KILLED, "main => solve => MPI_Recv")
    assert 0.2 < only(table("flat", runs), name="solve")["excl_s"] < 0.3
    assert only(table("comm", runs))["bytes"] == 640


def test_fifty_jobs_at_once_stay_apart(env, runs, live):
    jobs = [subprocess.Popen([victim(), ["finish", "kill_self"][number % 2]],
                             env={key: str(value) for key, value in env.items()})
            for number in range(50)]
    for job in jobs:
        job.wait()
    rows = [only(table("nodes", folder)) for folder in runs_in(runs)]
    assert {row["pid"]: row["status"] for row in rows} == {
        job.pid: KILLED if job.returncode else "complete" for job in jobs}
    assert list(live.iterdir()) == []


@each_mpi
@pytest.mark.parametrize("case, status, place", [
    ("segfault", "crashed with SIGSEGV", "main => solve"),
    ("call_abort", "called MPI_Abort with code 5", "main => solve => MPI_Abort"),
    ("call_exit", "exited without MPI_Finalize", "main => solve")])
def test_one_rank_ends_the_job(mpi, case, status, place, env, runs, live):
    command, needed = mpi_job(mpi, 3, case)
    with started(*command, env={**needed, **env}, ready=3) as job:
        output = "".join(job.communicate())
        kill_all(job.pids, 0)
    assert job.returncode != 0
    if case == "segfault" and mpi.is_open_mpi:
        assert "Process received signal" in output
    assert ending(runs, 2) == (status, place)
    for rank in (0, 1):
        assert ending(runs, rank)[1] == "main => solve => MPI_Barrier"
        assert ending(runs, rank)[0].startswith("killed")
    assert [row["bytes"] for row in table("comm", runs)] == [640] * 3
    assert list(live.iterdir()) == []
    assert_consistent(runs)


@each_mpi
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM], ids=["KILL", "TERM"])
def test_a_hung_job_is_ended_with_its_storage_gone(mpi, number, env, runs, live):
    command, needed = mpi_job(mpi, 3, "hang")
    interval = {"PROFMPI_CHECKPOINT": 1 if number == signal.SIGKILL else 30}
    with started(*command, env={**needed, **env, **interval}, ready=3) as job:
        wait_until(lambda: ending(runs, 2)[1].endswith("MPI_Recv"))
        wipe(live)
        if number == signal.SIGKILL:
            time.sleep(1.5)
            kill_all(job.pids)
        else:
            job.terminate()
            job.communicate()
            kill_all(job.pids, 0)
    status = "killed by SIGTERM" if number == signal.SIGTERM else "killed after its last checkpoint"
    report = pprof(runs).stdout
    assert f"ranks 0-1: {status}, in main => solve => MPI_Barrier" in report
    assert f"rank 2: {status}, in main => solve => MPI_Recv" in report
    assert_consistent(runs)


@each_mpi
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM], ids=["KILL", "TERM"])
def test_ranks_that_die_before_mpi_init_make_one_run(mpi, number, env, runs, live):
    command, needed = mpi_job(mpi, 2, "before_init")
    with started(*command, env={**needed, **env}, ready=2) as job:
        kill_all(job.pids, number)
    assert [row["where"] for row in table("nodes", runs, env=env)] == ["main", "main"]
    assert len(runs_in(runs)) == 1 and list(live.iterdir()) == []


@pytest.mark.parametrize("call", ["mkdir", "rename"])
@pytest.mark.parametrize("ranks", [0, 3])
def test_a_kill_while_the_folder_is_made_leaves_one_run(call, ranks, env, runs, live):
    shim = compile_serial("endings/kill_in_folder.c", "-D_GNU_SOURCE", "-shared", "-fPIC")
    command, needed = mpi_job(first_mpi(), ranks, "finish") if ranks else ([victim(), "busy"], {})
    result = run(*command, env={**needed, **env, "LD_PRELOAD": shim, "KILL_AFTER": call},
                 status=None)
    assert result.returncode != 0 and len(runs_in(runs)) == 1
    assert [row["status"] for row in table("nodes", runs, env=env)] == [KILLED] * (ranks or 1)
    assert len(runs_in(runs)) == 1 and list(live.iterdir()) == []


def test_a_hang_in_mpi_init_gets_a_checkpoint(env, runs):
    (launcher, _, _, *command), needed = mpi_job(first_mpi(), 1, "finish")
    with started(launcher, "-n", 1, *command, ":", "-n", 1, command[0], "before_init",
                 env={**needed, **env, "PROFMPI_CHECKPOINT": 1}):
        wait_until(lambda: runs_in(runs) and "rank 0: running, in main => MPI_Init"
                   in pprof(runs, status=None).stdout)


@each_mpi
@pytest.mark.parametrize("case, extra", [("finish_late", {}), ("finish", {"DUMP_EARLY": 1})])
def test_a_finished_job_leaves_no_checkpoints(mpi, case, extra, env, runs, live):
    command, needed = mpi_job(mpi, 3, case)
    assert messages(run(*command, env={**needed, **env, **extra})) == []
    [folder] = runs_in(runs)
    assert sorted(path.name for path in folder.glob("*.pmpi")) == ["profile.pmpi", "run.pmpi"]
    assert list(live.iterdir()) == []
    assert [row["status"] for row in table("nodes", runs)] == ["complete"] * 3
    assert only(table("info", runs), key="mpi_version")
