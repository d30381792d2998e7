"""What must keep working in a program whose functions are timed. The programs check themselves."""
import platform
import re
import shutil
import subprocess

import pytest

from support.build import SOURCE
from support.commands import only, pprof, run, table
from support.functions import COUNTED, build, calls_in, each_way, paths_in, profile
from support.jobs import assert_consistent
from support.mpi import messages

SKIPPED = {
    "returns_into_start": "a call returns into its first bytes",
    "loops_into_start": "something jumps into its first bytes",
    "table_into_start": "something jumps into its first bytes",
    "pointers_into_start": "something jumps into its first bytes",
    "cold_into_start": "something jumps into its first bytes",
    "loops_to_start": "it loops back to its first instruction",
    "crowded": "it is too short to hold a jump",
    "without_table": "it has no unwind table",
    "holds_data": "some of its bytes are no instructions",
}
MOVED = ("marked", "relative", "branches_at_once", "jumps_at_once", "calls_at_once",
         "calls_through_slot", "unaligned", "extended", "stacked")


def jump(way, case, folder, *options):
    """Returns the output, and the main thread's paths."""
    result = profile(way, "jumps.c", folder, case, flags=["-rdynamic"],
                     options=["--no-throttle", *options])
    assert result.stderr == ""
    assert_consistent(folder)
    return result.stdout, {re.sub(rf"^main( => run_case)?( => {case})? => ", "", path): calls
                           for path, calls in paths_in(folder).items()}


def inclusive(folder, name):
    return only(table("flat", folder), thread=0, name=name)["incl_s"]


@each_way
def test_longjmp_ends_the_timers_that_it_leaves(way, tmp_path):
    output, paths = jump(way, "long_jump", tmp_path)
    assert paths["jump_from => jump_from => jump_out => leaf"] == 3 and paths["leaf"] == 1
    assert inclusive(tmp_path, "jump_from") + float(output) <= inclusive(tmp_path, "main")


def test_a_circle_of_tail_calls_needs_no_stack(tmp_path):
    _, paths = jump("patches", "tail_calls", tmp_path)
    calls = calls_in(tmp_path)
    assert (calls["is_even"], calls["is_odd"], paths["leaf"]) == (20001, 20001, 1)
    assert len(paths) < 10


@each_way
def test_deep_recursion(way, tmp_path):
    [message] = messages(profile(way, "jumps.c", tmp_path, "deep", flags=["-rdynamic"]))
    assert "nested more than 16384 deep" in message
    rows = table("flat", tmp_path)
    assert sum(only(rows, name=name)["calls"] for name in ("descend", ".overflow")) == 20000
    assert only(rows, name="leaf")["calls"] == 1
    assert inclusive(tmp_path, "descend") <= inclusive(tmp_path, "main")


@each_way
def test_threads_that_exit_or_are_cancelled(way, tmp_path):
    jump(way, "thread_ends", tmp_path)
    for thread in (1, 2):
        assert paths_in(tmp_path, thread)["ending_thread => end_thread"] == 1
    assert calls_in(tmp_path)["leaf"] == 2


@each_way
def test_handlers_on_a_signal_stack(way, tmp_path):
    _, paths = jump(way, "signal_stack", tmp_path)
    assert paths["interrupted => handler => leaf"] == 2
    assert paths["interrupted => leaf"] == paths["leaf"] == 1


@each_way
@pytest.mark.parametrize("options", [[], ["--trace"], ["--throttle", "--throttle-below=1ms"],
                                     ["--counters=cpu_time"]],
                         ids=["plain", "traced", "throttled", "counted"])
def test_a_storm_of_signals_that_walk_the_stack_and_jump(way, options, tmp_path):
    _, paths = jump(way, "storm", tmp_path, *options)
    assert paths["after_storm"] == 1 and calls_in(tmp_path)["on_tick"] >= 1


@each_way
def test_a_forked_child_is_not_counted(way, tmp_path):
    _, paths = jump(way, "forks", tmp_path)
    assert paths["split => leaf"] == calls_in(tmp_path)["leaf"] == 1


@each_way
def test_coroutines_even_across_threads(way, tmp_path):
    _, paths = jump(way, "coroutines", tmp_path)
    calls = calls_in(tmp_path)
    assert [calls[name] for name in ("coroutine", "yield", "resume", "leaf")] == [2, 6, 8, 7]
    assert paths["leaf"] == 1


def test_return_addresses_are_the_programs_own(tmp_path):
    output, _ = jump("patches", "outer", tmp_path)
    assert output.split() == ["print_backtrace", "inner", "outer", "inner", "inner", "prof_start"]
    assert {row["name"] for row in table("functions", "--skipped", tmp_path)} >= {
        "own_caller", "passes_on_to_own_caller", "next_definition"}


@pytest.mark.parametrize("way, compiler, flags", [
    ("hooks", "g++", ""), ("hooks", "clang++", ""), ("patches", "g++", ""),
    ("patches", "clang++", ""), ("patches", "g++", "-static-libstdc++ -static-libgcc")])
def test_exceptions(way, compiler, flags, tmp_path):
    result = profile(way, "exceptions.cpp", tmp_path, flags=flags.split(), compiler=compiler)
    paths = paths_in(tmp_path)
    for path in ("", "guarded() => passes_on() => ", "rethrows() => guarded() => passes_on() => "):
        assert paths[f"main => catches(void (*)()) => {path}fail()"] == 3
    assert calls_in(tmp_path)["Guard::~Guard()"] == 8
    if not flags:
        assert inclusive(tmp_path, "passes_on()") + float(result.stdout) <= \
            inclusive(tmp_path, "main")
    assert_consistent(tmp_path)


@pytest.mark.parametrize("options", [[], ["--counters=cpu_time"], ["--trace"]],
                         ids=["plain", "counted", "traced"])
def test_awkward_beginnings_are_moved_or_listed_and_all_registers_kept(options, tmp_path):
    profile("patches", ("prologues.c", "prologues.S"), tmp_path, 600, options=options)
    rows = {row["name"]: row for row in table("functions", tmp_path)}
    assert {name: row["reason"] for name, row in rows.items() if row["state"] == "skipped"} == \
        SKIPPED
    assert [rows[name]["calls"] for name in MOVED] == [600] * len(MOVED)
    assert rows["tiny"]["calls"] == 5 * 600
    assert f"{len(SKIPPED)} functions were skipped" in pprof(tmp_path).stderr
    assert re.search(r"too short.* crowded", pprof("functions", "--skipped", tmp_path).stdout)


def test_awkward_beginnings_are_put_back(tmp_path):
    profile("patches", ("prologues.c", "prologues.S"), tmp_path, 600,
            options=["--throttle-calls=100", "--throttle-below=1s"])
    rows = {row["name"]: row for row in table("functions", tmp_path)}
    assert all(rows[name]["state"] == "throttled" and rows[name]["calls"] < 600 for name in MOVED)


@pytest.mark.skipif(platform.machine() != "x86_64" or not shutil.which("objdump"),
                    reason="needs x86-64 and objdump")
def test_instructions_are_as_long_as_objdump_says():
    libc = run("cc", "-print-file-name=libc.so.6").stdout.strip()
    listing = run("objdump", "-d", "--insn-width=15", "-j", ".text", libc).stdout
    codes = set(re.findall(r"^ *\w+:\t([0-9a-f ]+?) *\t(?!\(bad|fst|fnst)", listing, re.MULTILINE))
    assert len(codes) > 50000
    program = build("lengths.c", SOURCE / "lib/patch/instruction.c")
    assert subprocess.run([program], input="\n".join(codes), text=True, capture_output=True,
                          check=True).stdout == ""


@each_way
def test_a_program_that_stands_in_for_the_c_library(way, tmp_path):
    result = profile(way, "interposer.c", tmp_path, flags=["-rdynamic"],
                     options=["--throttle-calls=100", "--throttle-below=1s"])
    assert (result.stdout, result.stderr) == ("done\n", "")
    assert paths_in(tmp_path, 1)["work => tiny"] < 2000
    assert "count_protection" not in calls_in(tmp_path)


def test_a_module_that_holds_a_sanitizer_is_left_alone(tmp_path):
    result = profile("patches", COUNTED["c"][0], tmp_path, compiler="gcc",
                     flags=["-fsanitize=address", "-static-libasan"],
                     env={"ASAN_OPTIONS": "detect_leaks=0"})
    [message] = messages(result)
    assert result.stdout == "done\n" and "none of the selected functions" in message
    assert "runtime" in only(table("functions", tmp_path), name="relax")["reason"]
