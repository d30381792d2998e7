"""A full disk, a read-only folder or a lack of memory never ends the job."""
import shutil

from support.build import PPROF
from support.commands import only, run, table
from support.jobs import need_namespaces, started, victim
from support.mpi import messages, runs_in

ENTER = ["unshare", "--mount", "sh", "-c"]


def test_storage_that_is_deleted_does_not_stop_the_profile_from_growing(env, runs, live):
    with started(victim(), "grow_on_input", env=env) as process:
        shutil.rmtree(live)
        assert (process.communicate(), process.returncode) == (("", ""), 0)
    assert len(table("flat", runs)) == 60004


def test_storage_that_runs_full_is_given_up(env, runs, live):
    need_namespaces("--mount")
    result = run(*ENTER, 'mount -t tmpfs -o size=18m none "$1" && "$0" grow_on_input && ls "$1"',
                 victim(), live, env=env)
    [warning] = messages(result)
    assert "outgrew" in warning and "No space left" in warning and result.stdout == "ready\n"
    assert len(table("flat", runs)) == 60004


def test_missing_storage_falls_back(env, runs, tmp_path):
    result = run(victim(), "kill_self", env={**env, "PROFMPI_LIVE_DIR": tmp_path / "no"}, status=-9)
    [warning] = messages(result)
    assert "No such file" in warning and "kept in /tmp" in warning
    assert only(table("flat", runs), name="step")["calls"] == 100


def test_a_read_only_folder_falls_back(env, runs, tmp_path):
    need_namespaces("--mount")
    runs.mkdir()
    result = run(*ENTER, 'mount -t tmpfs -o ro none "$1" && exec "$0" kill_self', victim(), runs,
                 env=env, cwd=tmp_path, status=-9)
    [warning] = messages(result)
    assert "Read-only" in warning and str(runs_in(tmp_path)[0]) in warning
    assert only(table("flat", tmp_path), name="step")["calls"] == 100


def test_a_disk_that_runs_full_falls_back(env, runs, live, tmp_path):
    need_namespaces("--mount")
    runs.mkdir()
    result = run(*ENTER, 'mount -t tmpfs -o size=4k none "$1" && exec "$0" graceful', victim(),
                 runs, env=env, cwd=tmp_path)
    assert [("No space left" in line, "checkpoints" in line) for line in messages(result)] == [
        (True, True), (True, False)]
    assert only(table("nodes", tmp_path))["status"] == "complete"
    assert list(live.iterdir()) == list(tmp_path.glob("*.prof/checkpoint*")) == []


def test_a_run_that_cannot_be_written_to_is_still_read(env, runs, live):
    need_namespaces("--mount")
    run(victim(), "kill_self", env=env, status=-9)
    result = run(*ENTER, 'mount --bind -o ro "$1" "$1" && "$0" "$1"', PPROF, runs)
    assert "outer => inner" in result.stdout and "Read-only" in result.stderr
    assert list(live.iterdir())


def test_a_profile_survives_the_end_of_memory(env, runs):
    result = run(victim(), "without_memory", env=env)
    assert any("memory ran out" in line for line in messages(result))
    assert only(table("nodes", runs))["status"] == "complete"
    assert only(table("flat", runs), name="step")["calls"] == 100


def test_a_profile_survives_the_end_of_descriptors(env, runs, live):
    assert messages(run(victim(), "without_descriptors", env=env)) == []
    assert list(live.iterdir()) == [] and len(table("flat", runs)) == 3004
