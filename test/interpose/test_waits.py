"""profrun --threads"""
import re
import signal
import time

import pytest

from support.build import LIB, PROFRUN
from support.commands import only, run, table, where
from support.mpi import PROF, compile_serial

WAITS = "interpose/waits.c"
STANDARD = "interpose/standard.cpp"


def program(source):
    return compile_serial(source, "-D_GNU_SOURCE", *PROF)


@pytest.fixture
def case(tmp_path):
    def run_case(name, source=WAITS, **options):
        result = run(PROFRUN, "--threads", program(source), name, cwd=tmp_path, **options)
        assert result.stderr == ""
        return result
    return run_case


def calls_by_path(folder, thread):
    return {row["path"].replace(".application => ", ""): row["calls"]
            for row in where(table("callpath", folder), thread=thread)
            if row["path"] != ".application"}


@pytest.mark.parametrize("name, source, creation", [
    ("planted", WAITS, "pthread_create"), ("planted_c11", WAITS, "thrd_create"),
    ("threads", STANDARD, "pthread_create")])
def test_planted_waits(case, tmp_path, name, source, creation):
    program(source)  # so that compiling is not in the elapsed time
    started = time.monotonic()
    lines = case(name, source).stdout.splitlines()
    elapsed = time.monotonic() - started
    planted = {routine: float(seconds) for routine, seconds in map(str.split, lines)}
    rows = where(table("flat", tmp_path), thread=0)
    assert {row["name"] for row in rows} - {".application", "outer"} == {creation, *planted}
    assert only(rows, name=creation)["group"] == "THREADS"
    unplanted = elapsed - sum(planted.values())
    for routine, seconds in planted.items():
        row = only(rows, name=routine)
        assert (row["calls"], row["group"]) == (1, "THREADS|WAIT")
        assert 0.99 * seconds <= row["excl_s"] <= seconds + unplanted


def test_waits_stand_under_their_timer_and_free_locks_are_not_timed(case, tmp_path):
    case("planted")
    assert calls_by_path(tmp_path, 0)["outer => pthread_mutex_lock"] == 1
    assert calls_by_path(tmp_path, 1) == {"pthread_barrier_wait": 1}


def test_locks_keep_their_results(case):
    case("results")


def test_a_pause_is_left_out(case, tmp_path):
    case("paused")
    assert calls_by_path(tmp_path, 0) == {"pthread_cond_timedwait": 2}


@pytest.mark.parametrize("source, afterwards", [
    (WAITS, {"pthread_cond_timedwait": 1}), (STANDARD, {})])
def test_cancellation_ends_the_wait(case, tmp_path, source, afterwards):
    case("cancelled", source)
    assert calls_by_path(tmp_path, 1) == {
        "doomed": 1, "doomed => pthread_cond_wait": 1, **afterwards}


def test_a_jump_from_a_signal_handler_ends_the_wait(case, tmp_path):
    case("jumps_out")
    assert calls_by_path(tmp_path, 0) == {
        "pthread_create": 1, "pthread_barrier_wait": 1, "pthread_cond_timedwait": 1}


def test_exit_from_a_signal_handler_ends_the_wait(case, tmp_path):
    case("exits_in_handler", status=signal.SIGUSR1)
    assert calls_by_path(tmp_path, 0)["pthread_barrier_wait"] == 1


@pytest.mark.parametrize("library", ["libprof-threads.so", "libprof-files.so"])
def test_only_names_of_the_c_library_are_exported(library):
    def names(path):
        listing = run("nm", "--dynamic", "--defined-only", path).stdout
        return set(re.findall(r"^\w+ [B-Zi] (\w+)", listing, re.MULTILINE))

    c_library = set().union(*(names(run("cc", f"-print-file-name={file}").stdout.strip())
                              for file in ("libc.so.6", "libpthread.so.0")))
    assert [name for name in names(LIB / "profmpi" / library) - c_library
            if not name.startswith("profmpi_")] == []
