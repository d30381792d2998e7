"""A JVM's endings, the class profmpi.Prof, and MPI through JNI."""
import resource

import pytest

from support.build import PROFRUN
from support.commands import only, run, table, where
from support.java import JAVA, JDK, class_path, each_jvm, needs_java, profile
from support.mpi import each_mpi

pytestmark = needs_java


@pytest.mark.parametrize("how, status, hook, expected", [
    ("return", 0, True, "complete"), ("exit", 7, True, "complete"), ("halt", 8, False, "complete"),
    ("throw", 1, True, "complete"), ("TERM", 143, True, "complete"),
    ("KILL", -9, False, "killed (SIGKILL, _exit or exec)"),
    ("crash", -6, False, "crashed with SIGABRT")])
@each_jvm
def test_endings_after_the_jvm_has_used_sigsegv(java, how, status, hook, expected, tmp_path):
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
    result = profile(tmp_path, "Endings", how, java=java, status=status)
    assert "profmpi:" not in result.stderr
    assert how == "crash" or result.stdout == "100\n" + "hook\n" * hook
    assert [path.name.split(".")[0] for path in tmp_path.glob("*.prof")] == ["java"]
    assert only(table("nodes", tmp_path))["status"] == expected
    rows = table("flat", tmp_path)
    assert only(rows, name="Endings.end(String)")["thread"] == 0
    if expected == "complete":
        waiting = only(rows, name="Endings.waitForEver(CountDownLatch)")
        assert waiting["thread_name"] == "renamed while it was being measured"


def test_faults_are_no_crash_without_the_agent_either(tmp_path):
    run(PROFRUN, "env", JAVA, "-cp", class_path(), "Endings", "KILL", cwd=tmp_path, status=-9)
    assert only(table("nodes", tmp_path))["status"] == "killed (SIGKILL, _exit or exec)"


@pytest.mark.parametrize("flags", [[], ["env"], ["--functions"],
                                   ["--trace", "--counters=cpu_time"]], ids=" ".join)
def test_timers_and_events(flags, tmp_path):
    result = profile(tmp_path, "Manual", flags=flags)
    assert result.stdout == "true\n" and "profmpi:" not in result.stderr
    assert {row["name"]: (row["calls"], row["thread"], row["thread_name"])
            for row in where(table("flat", tmp_path), group="USER")} == {
        "step": (3, 0, "main"), "\u20ac" * 300: (1, 0, "main"), "(null)": (1, 0, "main"),
        "work": (1, 1, "a worker with a long name")}
    residual = only(table("events", tmp_path), name="residual")
    assert (residual["count"], residual["mean"], residual["max"]) == (3, 2, 3)
    assert only(table("info", tmp_path), key="metadata.mesh")["value"] == "fine \U0001f600"
    assert only(table("nodes", tmp_path))["threads"] == 2


@each_jvm
def test_the_class_does_nothing_without_profmpi(java, tmp_path):
    for prefix in ([], [PROFRUN, "--functions", "--no-enable"]):
        result = run(*prefix, java, "-cp", class_path(), "Manual", cwd=tmp_path)
        assert (result.stdout, result.stderr, list(tmp_path.iterdir())) == ("false\n", "", [])


def population(side=32, generations=12):
    living = {divmod(cell, side) for cell in range(side * side) if cell * cell % 11 < 4}
    for _ in range(generations):
        near = {(row, column): sum(((row + down) % side, (column + right) % side) in living
                                   for down in (-1, 0, 1) for right in (-1, 0, 1))
                for row in range(side) for column in range(side)}
        living = {cell for cell, count in near.items()
                  if count == 3 or count == 4 and cell in living}
    return len(living)


@each_mpi
def test_life_shows_mpi_under_its_java_callers(mpi, tmp_path):
    binding = mpi.compile("java/programs/binding.c", "-shared", "-fPIC", "-w", f"-I{JDK}/include",
                          f"-I{JDK}/include/linux")
    # UCX would take SIGSEGV away from the JVM.
    result = mpi.profrun(2, "--functions", "--trace", JAVA, f"-Dbinding={binding}", "-cp",
                         class_path(), "Life", cwd=tmp_path, env={"UCX_ERROR_SIGNALS": ""})
    assert result.stdout == f"{population()}\n" and "profmpi" not in result.stderr
    assert len(list(tmp_path.glob("*.prof"))) == 1
    for rank in range(2):
        paths = table("callpath", tmp_path, rank)
        only(paths, thread=0, calls=1,
             path=".application => Life.main(String[]) => Life.population() => MPI_Allreduce")
        halos = [row for row in paths if row["path"].endswith(
            "Life.evolve(int) => Life.exchangeHalo(byte[][], int) => MPI_Sendrecv")]
        assert [(row["thread"], row["calls"]) for row in halos] == [(1, 12), (2, 12)]
        rows = where(table("flat", tmp_path, rank), name="Life.evolveRow(byte[][], byte[], int)")
        assert {(row["thread_name"], row["calls"]) for row in rows} == {
            ("life-worker-upper-half", 96), ("life-worker-lower-half", 96)}
    assert [(row["messages"], row["bytes"]) for row in table("comm", tmp_path)] == [(24, 768)] * 2
    assert len(table("messages", tmp_path)) == 48
    assert all(row["status"] == "complete" and row["mpi_s"] > 0 for row in table("nodes", tmp_path))
