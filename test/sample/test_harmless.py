"""Sampling at 10 kHz leaves the program as it was. The programs check that themselves."""
import os
import platform
import shutil

import pytest

from support.build import has
from support.commands import pprof, table
from support.mpi import PROF, compile_serial, messages
from support.sampled_programs import (cases, inclusive, need_perf_events, plug_in, printed,
                                      sample, without_perf)

STRESS_SECONDS = os.environ.get("PROF_TEST_STRESS_SECONDS", 0.4)
each_clock = pytest.mark.parametrize("refused", [False, True], ids=["perf", "posix"])


def sample_fast(folder, *command, refused=False, **options):
    result = sample(folder, *command, hz=10000, prefix=[without_perf()] * refused, **options)
    pprof("samples", "--strict", folder)
    return result, table("samples", "--total", folder)


def assert_sampled(rows, *functions):
    assert not has("LIBDWARF") or all(inclusive(rows, function) > 0 for function in functions)


@pytest.mark.parametrize("flags", [[], ["--heap", "--threads", "--counters", "perf::PAGE-FAULTS"]],
                         ids=["alone", "with-all"])
def test_no_hang_in_malloc_dlopen_unwinding_or_our_own_work(tmp_path, flags):
    need_perf_events()
    _, rows = sample_fast(tmp_path, compile_serial("sample/hazards.cpp", *PROF), plug_in("first"),
                          STRESS_SECONDS, flags=flags)
    assert_sampled(rows, "allocates", "throws", "loads", "starts", "_Unwind_RaiseException")


@each_clock
def test_no_call_is_interrupted_and_errno_is_kept(tmp_path, refused):
    assert_sampled(sample_fast(tmp_path, cases(), "waits", refused=refused)[1], "waits")


@each_clock
def test_the_programs_own_signals_and_timers(tmp_path, refused):
    assert_sampled(sample_fast(tmp_path, cases(), "own_signals", refused=refused)[1], "light",
                   "heavy")


def test_small_and_alternate_stacks(tmp_path):
    assert_sampled(sample_fast(tmp_path, cases(), "small_stacks")[1], "spin", "spin_in_handler")


@each_clock
def test_fork_system_and_exec(tmp_path, refused):
    assert_sampled(sample_fast(tmp_path, cases(), "children", refused=refused)[1], "heavy")


def test_timers_in_a_child_that_ran_no_handlers_for_fork(tmp_path):
    assert printed(sample(tmp_path, cases(), "timers_in_raw_child"))["work"] > 0


def test_a_program_that_closes_our_descriptors(tmp_path):
    assert_sampled(sample_fast(tmp_path, cases(), "closes_descriptors")[1], "heavy")


def test_many_threads_leave_the_program_its_descriptors(tmp_path):
    need_perf_events()
    result = sample(tmp_path, cases(), "crowd", prefix=["prlimit", "--nofile=256"])
    assert any("too many threads" in line for line in messages(result))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 processor")
def test_a_program_with_the_alignment_check_on(tmp_path):
    result, rows = sample_fast(tmp_path, compile_serial("sample/alignment.c"))
    assert result.stdout == "kept\n" and inclusive(rows, "main") > 0


def test_a_jvm(tmp_path):
    if not shutil.which("javac"):
        pytest.skip("no JDK is installed")
    source = tmp_path / "Busy.java"
    source.write_text("class Busy { public static void main(String[] words) { long sum = 0;"
                      "for (int i = 0; i < 3000000; i++) sum += Integer.toString(i).length();"
                      "System.out.println(sum); } }")
    result, rows = sample_fast(tmp_path, "java", source)
    assert result.stdout == "19888890\n" and sum(row["samples"] for row in rows) > 20
