"""Call counts and names, through the compiler's hooks and by patching."""
import pytest

from support.build import PROFRUN
from support.commands import only, pprof, run, table
from support.functions import (COUNTED, HOOKS, bare, build, calls_in, each_way, needs_patching,
                               paths_in, profile, uftrace_calls)
from support.mpi import PROF, line_of, messages

C_SOURCES, C_CALLS = COUNTED["c"]


@pytest.mark.parametrize("language", COUNTED)
def test_patches_count_as_hooks_and_uftrace_do(language, tmp_path):
    """The tests of profcc hold the source way to the same numbers."""
    sources, planted = COUNTED[language]
    for way in ("hooks", "patches"):
        (tmp_path / way).mkdir()
        result = profile(way, sources, tmp_path / way)
        assert (result.stdout, result.stderr) == ("done\n", "")
        assert calls_in(tmp_path / way) == planted
    assert paths_in(tmp_path / "patches").keys() >= {
        "c": {"main => pass_on => relax", "main => attempt => give_up", "main => recovered"},
        "c++": {"main => unguarded(int) => guarded(int) => fail(int)", "main => caught()"},
    }[language]
    assert uftrace_calls(build(sources, HOOKS), tmp_path) == bare(planted)


@pytest.mark.parametrize("language, compiler, flags", [
    ("c", "gcc", "-O0"), ("c", "gcc", "-O3 -fcf-protection -no-pie -fno-pie"),
    ("c", "gcc", "-Os -fno-plt -Wl,-z,now -D_FORTIFY_SOURCE=2"),
    ("c", "clang", "-O1 -fcf-protection"), ("c++", "clang++", "-O3"),
    ("c++", "g++", "-O0 -static-libstdc++ -static-libgcc")])
def test_patching_what_compilers_make(language, compiler, flags, tmp_path):
    sources, planted = COUNTED[language]
    profile("patches", sources, tmp_path, flags=flags.split(), compiler=compiler)
    calls = calls_in(tmp_path)
    assert (calls.items() >= planted.items()) if "static" in flags else (calls == planted)


def test_clangs_hooks_miss_the_exits_of_an_exception(tmp_path):
    profile("hooks", "counts.cpp", tmp_path, compiler="clang++")
    assert calls_in(tmp_path) == COUNTED["c++"][1]
    assert paths_in(tmp_path)["main => caught()"] == 6


@each_way
def test_a_virtual_destructor_counts_once_for_each_object(way, tmp_path):
    profile(way, "deleting.cpp", tmp_path)
    assert calls_in(tmp_path) == {"main": 1, "Shape::~Shape()": 2, "Shape::~Shape().deleting": 1,
                                  "Shape::fillD0()": 1}


@each_way
def test_fortran(way, tmp_path):
    profile(way, "solver.f90", tmp_path, flags=["-O0"], compiler="gfortran")
    assert paths_in(tmp_path)["main => MAIN__ => sweep_ => solver::relax"] == 6


def test_a_linked_program_needs_no_profrun(tmp_path):
    run(build(C_SOURCES, HOOKS, *PROF), cwd=tmp_path)
    assert calls_in(tmp_path) == C_CALLS


def test_hooks_and_the_flag_together_count_once(tmp_path):
    assert profile("hooks", C_SOURCES, tmp_path, options=["--functions"]).stderr == ""
    assert calls_in(tmp_path) == C_CALLS


@each_way
def test_functions_have_their_places(way, tmp_path):
    """Without padding, the line table has rows of two functions at one address."""
    profile(way, C_SOURCES, tmp_path, flags=["-Os"])
    row = only(table("functions", tmp_path), name="relax")
    assert (row["state"], row["calls"], row["library"]) == ("timed", 110, "counts")
    assert row["file"].endswith("programs/counts.c")
    assert 0 <= row["line"] - line_of("functions/programs/counts.c", "double relax(") <= 2
    assert f"relax [counts.c:{row['line']}]" in pprof("-a", tmp_path).stdout


def stripped_copy(program, folder):
    run("objcopy", "--only-keep-debug", program, folder / "counts.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=counts.debug", program, "counts", cwd=folder)
    return folder / "counts"


def test_a_stripped_program_is_patched_through_its_debug_file(tmp_path):
    needs_patching()
    program = stripped_copy(build(C_SOURCES), tmp_path)
    assert run(PROFRUN, "--functions", "-o", "with", program, cwd=tmp_path).stderr == ""
    assert calls_in(tmp_path / "with") == C_CALLS

    (tmp_path / "counts.debug").unlink()
    result = run(PROFRUN, "--functions", "-o", "without", program, cwd=tmp_path)
    [message] = messages(result)
    assert result.stdout == "done\n" and "names no functions" in message and "strip" in message
    assert "has no automatic timers" in pprof("functions", tmp_path / "without", status=2).stderr


def test_a_stripped_program_keeps_its_exported_functions(tmp_path):
    profile("patches", C_SOURCES, tmp_path, flags=["-rdynamic", "-s"])
    assert calls_in(tmp_path) == {name: C_CALLS[name] for name in ("main", "relax", "other_file")}


def test_stripped_hooks_are_named_by_address(tmp_path):
    [message] = messages(profile("hooks", C_SOURCES, tmp_path, flags=["-s"]))
    assert "named by address" in message
    calls = calls_in(tmp_path)
    assert all(name.startswith("counts+0x") for name in calls) and 110 in calls.values()


def test_a_static_program_runs_unchanged_and_is_told_why(tmp_path):
    result = profile("patches", C_SOURCES, tmp_path, flags=["-static"])
    assert result.stdout == "done\n" and "static" in result.stderr
