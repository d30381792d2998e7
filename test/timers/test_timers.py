import signal

import pytest

from support.build import LIB
from support.commands import only, pprof, run, table, where
from support.mpi import PROF, compile_serial, line_of, messages, runs_in
from support.reader import read_run

TIMERS = "timers/timers.c"


@pytest.fixture
def case(tmp_path):
    def run_case(name, **options):
        return run(compile_serial(TIMERS, *PROF, "-lm"), name, cwd=tmp_path, **options)
    return run_case


def about(seconds):
    """The program times its own pauses, so only a preemption beside one can add to them."""
    return pytest.approx(seconds + 0.004, abs=0.0045)


def calls_by(column, rows):
    return {row[column]: row["calls"] for row in rows}


@pytest.mark.parametrize("cycle_counter", ["on", "off"])
def test_planted_times_and_paths(case, tmp_path, cycle_counter):
    result = case("planted", env={"PROFMPI_CYCLE_COUNTER": cycle_counter})
    outer, inner = map(float, result.stdout.split())
    assert result.stderr == ""
    flat = table("flat", tmp_path)
    row = only(flat, name="outer")
    assert (row["calls"], row["subrs"], row["group"]) == (3, 3, "USER")
    assert (row["excl_s"], row["incl_s"]) == (about(outer), about(outer + inner))
    assert only(flat, name="inner")["excl_s"] == about(inner)
    assert calls_by("path", table("callpath", tmp_path)) == {
        ".application": 1, ".application => outer": 3, ".application => outer => inner": 3,
        ".application => inner": 1}


def test_recursion_counts_inclusive_time_once(case, tmp_path):
    slept = float(case("recursion").stdout)
    row = only(table("flat", tmp_path), name="descend")
    assert (row["calls"], row["incl_s"], row["excl_s"]) == (7, about(slept), about(slept))


def test_a_name_is_its_text(case, tmp_path):
    assert case("changing_buffer").stderr == ""
    stem = "a name that differs only after many equal bytes"
    assert calls_by("name", table("flat", tmp_path)) == {
        ".application": 1, f"{stem} 0": 10, f"{stem} 1": 10, f"{stem} 2": 10, "mixed": 2, "": 1,
        "(null)": 1}


@pytest.mark.parametrize("name, timers, marker, timed, status", [
    ("stop_without_start", ["never started", "around"], "in a loop", "around", 0),
    ("overlap", ["A", "B"], 'PROF_STOP("A")', "A", 0),
    ("jump_over_stop", ["around", "skipped"], "after the jump", "skipped", 0),
    ("open_at_exit", ["left open", "around"], 'PROF_START("left open")', "left open", 7),
])
def test_unbalanced_timers_get_one_warning(case, tmp_path, name, timers, marker, timed, status):
    result = case(name, status=status)
    [warning] = messages(result)
    assert all(f'"{timer}"' in warning for timer in timers)
    assert f"timers.c:{line_of(TIMERS, marker)}" in warning
    assert only(table("flat", tmp_path), name=timed)["incl_s"] == about(float(result.stdout))
    assert only(table("callpath", tmp_path), path=".application => after")["calls"] == 1
    assert timers[0] in pprof(tmp_path).stderr


def test_100000_names(case, tmp_path):
    assert case("many_names").stderr == ""
    calls = calls_by("name", table("flat", tmp_path))
    assert calls == {".application": 1, "around": 1, **{f"name {i}": 1 for i in range(100000)}}


def test_depth_10000(case, tmp_path):
    assert case("deep").stderr == ""
    assert only(table("flat", tmp_path), name="descend")["calls"] == 10000
    assert len(read_run(tmp_path).ranks[0].threads[0].nodes) == 10001


def test_too_many_paths_overflow(case, tmp_path):
    [warning] = messages(case("many_names", env={"PROFMPI_MAX_PATHS": 101}))
    assert "101" in warning and "PROFMPI_MAX_PATHS" in warning
    paths = table("callpath", tmp_path)
    assert len(paths) == 103
    assert only(paths, path=".application => around => .overflow")["calls"] == 99900


def test_too_deep_overflows(case, tmp_path):
    [warning] = messages(case("too_deep"))
    assert "16384" in warning
    assert calls_by("name", table("flat", tmp_path)) == {
        ".application": 1, "descend": 16384, ".overflow": 20000 - 16384}


def test_long_names(case, tmp_path):
    [warning] = messages(case("long_names"))
    assert "65535" in warning
    assert calls_by("name", table("flat", tmp_path)) == {
        ".application": 1, "x" * 4096: 1, ".overflow": 1}


def test_1500_short_threads(case, tmp_path):
    assert case("short_threads").stderr == ""
    flat = table("flat", tmp_path)
    assert only(flat, name="main")["thread"] == 0
    for name in ("work", "last words"):
        assert [(row["thread"], row["calls"]) for row in where(flat, name=name)] == [
            (thread, 1) for thread in range(1, 1501)]


def test_exit_while_another_thread_measures(case, tmp_path):
    case("exit_while_threads_run")
    flat = table("flat", tmp_path)
    assert only(flat, name="work")["thread"] == 1
    wall = only(table("nodes", tmp_path))["wall_s"]
    assert all(0 <= row["excl_s"] <= row["incl_s"] <= wall for row in flat)


def test_decimal_comma_locale(case, tmp_path):
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE")
    german = {"LOCPATH": tmp_path, "LC_ALL": "de_DE"}
    case("decimal_comma", env=german)
    assert "," not in "".join(read_run(tmp_path).keys[key] for key in ("started_ns", "ranks"))
    for style in ("csv", "json"):
        arguments = ("flat", tmp_path, "--format", style)
        assert pprof(*arguments, env=german).stdout == pprof(*arguments, env={"LC_ALL": "C"}).stdout
    assert isinstance(only(table("flat", tmp_path, env=german), name="timer")["incl_s"], float)


def test_errno_and_floating_point_flags_are_kept(case, tmp_path):
    case("leaves_state_alone", env={"PROFMPI_COUNTERS": "cpu_time"})
    assert len(table("flat", tmp_path)) == 3001


def test_a_forked_child_is_not_measured(case, tmp_path):
    assert case("forks").stderr == ""
    assert len(runs_in(tmp_path)) == 1
    assert calls_by("name", table("flat", tmp_path)) == {".application": 1, "parent": 1}


def test_timers_in_a_signal_handler_leave_the_others_right(case, tmp_path):
    result = case("timers_in_handler")
    assert result.stderr == ""
    calls = calls_by("path", table("callpath", tmp_path))
    rounds = int(result.stdout)
    assert calls[".application => outer"] == calls[".application => outer => inner"] == rounds


def test_exit_from_a_signal_handler_keeps_the_profile(case, tmp_path):
    for _ in range(5):
        case("exit_in_handler", status=signal.SIGALRM, env={"PROFMPI_COUNTERS": "cpu_time"})
    assert [only(table("flat", folder), name="timer")["calls"] > 0
            for folder in runs_in(tmp_path)] == [True] * 5


def test_running_out_of_memory_is_survived(case, tmp_path):
    [warning] = messages(case("out_of_memory"))
    assert "memory ran out" in warning
    assert only(table("callpath", tmp_path), path=".application => after")["calls"] == 1


def test_the_run_goes_where_the_program_started(case, tmp_path):
    case("changes_folder", env={"PROFMPI_DIR": "new/folder"})
    assert len(runs_in(tmp_path / "new/folder")) == 1


def test_no_call_no_run(tmp_path):
    run(compile_serial(TIMERS, *PROF, "-lm"), cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("host_flags", [(), PROF], ids=["plain host", "linked host"])
def test_names_of_unloaded_libraries(tmp_path, host_flags):
    plugins = [compile_serial("timers/plugin.c", "-shared", "-fPIC", f'-DNAME="{name}"', *PROF)
               for name in ("first", "other")]
    run(compile_serial("timers/plugin_host.c", "-ldl", *host_flags), *plugins, plugins[0],
        cwd=tmp_path)
    assert calls_by("name", table("flat", tmp_path)) == {".application": 1, "first": 4, "other": 2}


@pytest.mark.parametrize("flags", [(LIB / "libprof.a",), (LIB / "libprof.a", "-static")],
                         ids=["archive", "static program"])
def test_static_library(tmp_path, flags):
    run(compile_serial(TIMERS, *flags, "-lm"), "recursion", cwd=tmp_path)
    assert only(table("flat", tmp_path), name="descend")["calls"] == 7


def test_prof_disable_needs_no_library(tmp_path):
    program = compile_serial(TIMERS, "-DPROF_DISABLE", "-Wall", "-Wextra", "-Werror", "-lm")
    run(program, "planted", cwd=tmp_path)
    assert runs_in(tmp_path) == []
    assert "prof_" not in run("nm", program).stdout


def test_a_timer_that_is_mostly_its_own_cost_is_named(case, tmp_path):
    case("timers_in_handler")
    assert "inner" in pprof(tmp_path).stderr
    case("recursion")
    assert pprof(tmp_path).stderr == ""
