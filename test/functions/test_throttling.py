"""Tiny hot functions are switched off, and every report says so."""
import pytest

from support.build import PROFRUN, has
from support.commands import only, pprof, table
from support.functions import calls_in, each_way, needs_patching, paths_in, profile
from support.jobs import assert_consistent
from support.mpi import PROF, first_mpi, runs_in

# Far from `tiny`, even if a busy machine holds it up.
LIMITS = ["--throttle-calls=100000", "--throttle-below=20us"]
TINY = "only_on_last_rank"


def hot(way, case, folder, *options):
    return profile(way, "hot.c", folder, case, flags=PROF, options=options)


@each_way
def test_only_tiny_automatic_timers_are_switched_off(way, tmp_path):
    result = hot(way, "hot", tmp_path, *LIMITS)
    rows = table("flat", tmp_path)
    assert {row["name"] for row in rows if row["throttled"]} - {"seconds_on"} == {"tiny"}
    assert 100000 <= only(rows, name="tiny")["calls"] < 102000
    assert only(rows, name="manual")["calls"] == 300000
    assert result.stdout == ("restored\n" if way == "patches" else "unchanged\n")
    assert {row["name"] for row in table("select", tmp_path)} - {"seconds_on"} == {"tiny"}
    assert_consistent(tmp_path)


@each_way
def test_a_hot_function_that_is_long_enough_stays(way, tmp_path):
    hot(way, "hot", tmp_path, "--throttle-calls=100", "--throttle-below=25us")
    assert calls_in(tmp_path)["sizeable"] == 1200


@each_way
def test_it_can_be_disabled(way, tmp_path):
    hot(way, "threads", tmp_path, "--no-throttle")
    assert calls_in(tmp_path)["tiny"] == 900000
    assert "throttled" not in pprof(tmp_path).stdout


@each_way
def test_while_other_threads_run_the_function(way, tmp_path):
    hot(way, "threads", tmp_path, *LIMITS)
    calls = calls_in(tmp_path)
    assert 100000 <= calls["tiny"] < 900000 and calls["calls_tiny"] == 3
    assert_consistent(tmp_path)


@each_way
def test_a_manual_timer_may_outlive_the_function_that_starts_it(way, tmp_path):
    result = hot(way, "overlap", tmp_path)
    assert result.stderr == ""
    phase = only(table("flat", tmp_path), name="phase")
    assert phase["calls"] == 1 and phase["incl_s"] >= float(result.stdout) * 0.999
    assert any(path.endswith("phase => tiny") for path in paths_in(tmp_path))
    assert not any("phase => sizeable" in path for path in paths_in(tmp_path))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """In each, one rank of two throttles a function."""
    needs_patching()
    folder, mpi = tmp_path_factory.mktemp("throttled"), first_mpi()
    for size in (1, 2, 3):
        mpi.run(2, PROFRUN, "--functions", "--trace", *LIMITS, f"--param=n={size}",
                mpi.compile("functions/programs/callers.c", "-O2"), cwd=folder)
    return runs_in(folder)


@pytest.mark.parametrize("report", [
    "", "-s", "flat", "flat -a", "flat --names short", "flat --from 0", "flat -j 2", "callpath",
    "callpath --invert", "summary", "estimate", "export --to folded -o -",
    "export --to callgrind -o -"])
def test_rows_are_marked(runs, report):
    result = pprof(*report.split(), runs[0], env={"COLUMNS": 200})
    marked = [line for line in result.stdout.splitlines() if "[throttled]" in line]
    assert marked and all(TINY in line for line in marked)
    assert "1 tiny function was throttled" in result.stderr


def test_the_critical_path_is_marked(tmp_path):
    """With one rank, since the scheduler decides which of two is on the path."""
    needs_patching()
    mpi = first_mpi()
    mpi.run(1, PROFRUN, "--functions", "--trace", *LIMITS,
            mpi.compile("functions/programs/callers.c", "-O2"), cwd=tmp_path)
    assert f"{TINY} in main [throttled]" in pprof("critical", tmp_path, env={"COLUMNS": 200}).stdout


@pytest.mark.parametrize("report", ["flat", "callpath", "summary"])
def test_tables_keep_the_name_and_gain_a_column(runs, report):
    [row] = [row for row in table(report, runs[0]) if row["throttled"]]
    assert row.get("name", row.get("path")).endswith(TINY)


@pytest.mark.parametrize("report", [
    "groups", "nodes", "mpi", "efficiency", "timeline", "log -n 1", "waits", "advise", "-l",
    "predict --ideal"])
def test_other_reports_warn(runs, report):
    assert f"count as time of the caller: {TINY};" in pprof(*report.split(), runs[0]).stderr


def test_reports_on_several_runs(runs, tmp_path):
    for report in (["diff", *runs[:2]], ["model", "--at=n=10", *runs]):
        assert f"{TINY} [throttled]" in pprof(*report, env={"COLUMNS": 200}).stdout
        assert [row["name"] for row in table(*report) if row["throttled"]] == [TINY]


@pytest.mark.skipif(not has("SQLITE"), reason="SQLite was not found")
def test_the_database_remembers(runs, tmp_path):
    pprof("db", "add", runs[0], cwd=tmp_path)
    assert "throttled in 1 run" in pprof("db", "trend", TINY, cwd=tmp_path).stderr
    assert pprof("db", "trend", "step", cwd=tmp_path).stderr == ""


def test_taus_files_get_taus_mark(runs, tmp_path):
    pprof("export", "--to=tau", "-o", tmp_path / "tau", runs[0])
    assert only(table("summary", tmp_path / "tau"), name=f"{TINY} [THROTTLED]")["calls"] >= 100000
