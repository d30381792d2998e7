"""Patterns, the selection file, and shared libraries."""
import shutil

import pytest

from support.build import PROFRUN
from support.commands import only, pprof, run, table
from support.functions import (COUNTED, HOOKS, build, calls_in, each_way, needs_patching, paths_in,
                               profile)
from support.mpi import messages

C_SOURCES, C_CALLS = COUNTED["c"]
OTHER_FILE = {"other_file", "helper [counts_other.c]"}


def assert_timed(folder, names, language="c"):
    assert calls_in(folder) == {name: COUNTED[language][1][name] for name in names}


@pytest.mark.parametrize("language, pattern, names", [
    ("c", "re*,main", {"relax", "recovered", "main"}),
    ("c", "-re*,-helper", C_CALLS.keys() - {"relax", "recovered", "helper [counts.c]",
                                            "helper [counts_other.c]"}),
    ("c", "file:counts_other.c", OTHER_FILE),
    ("c++", "Grid::step", {"Grid::step(int)", "Grid::step(double)"}),
    ("c++", "Grid::*,-*(double)", {"Grid::step(int)", "Grid::area() const"}),
    ("c++", "maths::twice<int>,_Z6caughtv", {"int maths::twice<int>(int)", "caught()"})])
def test_patterns(language, pattern, names, tmp_path):
    profile("patches", COUNTED[language][0], tmp_path, options=[f"--functions={pattern}"])
    assert_timed(tmp_path, names, language)


@each_way
def test_a_pattern_that_matches_nothing_says_so(way, tmp_path):
    [message] = messages(profile(way, C_SOURCES, tmp_path, options=["--functions=relaxx"]))
    assert "no function matches" in message and "none is timed" in message


@pytest.mark.parametrize("pattern, advice", [("relaxx", "nm -C"), ("file:counts.f", "-g")])
def test_a_slip_among_several_patterns_is_named(pattern, advice, tmp_path):
    [message] = messages(profile("patches", C_SOURCES, tmp_path,
                                 options=[f"--functions=main,{pattern}"]))
    assert f"no function matches '{pattern.removeprefix('file:')}';" in message
    assert advice in message
    assert_timed(tmp_path, {"main"})


def test_a_selection_without_automatic_timers_says_what_is_missing(tmp_path):
    (tmp_path / "rules").write_text("include name relax\n")
    [message] = messages(run(PROFRUN, "--select=rules", build(C_SOURCES), cwd=tmp_path))
    assert "add --functions" in message


@each_way
@pytest.mark.parametrize("text, names", [
    ("# a comment\ninclude file counts_other.c\ninclude name relax  # why\n",
     OTHER_FILE | {"relax"}),
    ("\ufeffInclude\tName: \"helper\"\r\n\r\nEXCLUDE name helper [counts.c]\r\n",
     {"helper [counts_other.c]"}),
    ("exclude file programs/counts.c", OTHER_FILE)], ids=["plain", "from Windows", "no newline"])
def test_the_selection_file(way, text, names, tmp_path):
    (tmp_path / "rules").write_bytes(text.encode())
    assert profile(way, C_SOURCES, tmp_path, options=["--select", "rules"]).stderr == ""
    assert_timed(tmp_path, names)


@pytest.mark.parametrize("line, complaint", [
    ("exlude name relax", "rules:2: the line is ignored: 'exlude' starts no rule; did you mean"),
    ("exclude relax", "'relax' stands where name, file or library belongs"),
    ("exclude name", "needs a pattern")])
def test_a_wrong_line_is_named_and_the_others_hold(line, complaint, tmp_path):
    (tmp_path / "rules").write_text(f"include name main\n{line}\ninclude name relax\n")
    [message] = messages(profile("hooks", C_SOURCES, tmp_path, options=["--select=rules"]))
    assert complaint in message
    assert_timed(tmp_path, {"main", "relax"})


@pytest.mark.parametrize("path, cause", [("rules", "No such file"), ("/", "it is a folder")])
def test_a_missing_file_loses_no_run(path, cause, tmp_path):
    [message] = messages(profile("hooks", C_SOURCES, tmp_path, env={"PROFMPI_SELECT": path}))
    assert f"{path} is ignored: {cause}" in message and "pprof select" in message
    assert_timed(tmp_path, C_CALLS)


def test_a_script_that_changes_folder(tmp_path):
    needs_patching()
    (tmp_path / "rules").write_text("include name relax\n")
    result = run(PROFRUN, "--functions", "sh", "-c", f"cd / && {build(C_SOURCES)} && true",
                 cwd=tmp_path, env={"PROFMPI_SELECT": "rules"})
    assert result.stderr == "" and len(list(tmp_path.glob("*.prof"))) == 1
    assert_timed(tmp_path, {"relax"})


def library(name, folder, *flags):
    built = build("library.c", "-shared", "-fPIC", f"-DNAME={name}", *flags)
    return shutil.copy(built, folder / f"lib{name}.so")


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    needs_patching()
    folder = tmp_path_factory.mktemp("linked")
    library("first", folder)
    return build("user.c", f"-L{folder}", f"-Wl,-rpath,{folder}", "-Wl,--no-as-needed", "-lfirst")


@pytest.mark.parametrize("flag, path", [
    ("--functions", "main"),
    ("--functions=libfirst", "main => library_work => first"),
    ("--functions=libfirst.so,-library_work", "main => first"),
    ("--functions=library:first,-library:user", "library_work => first"),
    ("--functions=fir*", "first"),
    ("--functions=*@libfirst.so", "library_work => first"),
    ("--functions=libfirst,-*@user,-first@libother", "library_work => first"),
    ("--functions=libfirst,library_*", "main => library_work => first"),
    ("--functions=libfirst,main", "main => library_work => first")])
def test_a_library_is_patched_on_request(user, flag, path, tmp_path):
    assert run(PROFRUN, flag, user, cwd=tmp_path).stderr == ""
    assert calls_in(tmp_path) == dict.fromkeys(path.split(" => "), 1)
    assert path in paths_in(tmp_path)


@pytest.mark.parametrize("name", ["libc.so.6", "libmissing.so", "libmissing*"])
def test_a_library_that_cannot_be_patched_is_named(user, name, tmp_path):
    [message] = messages(run(PROFRUN, f"--functions=libfirst,{name}", user, cwd=tmp_path))
    assert name in message and "ldd" in message
    assert calls_in(tmp_path) == {"main": 1, "library_work": 1, "first": 1}


def test_hooked_libraries_that_take_each_others_addresses(tmp_path):
    first, second = (library(name, tmp_path, HOOKS) for name in ("first", "second"))
    profile("hooks", "user.c", tmp_path, first, second, first, flags=["-ldl"])
    assert calls_in(tmp_path) == {"main": 1, "library_work": 3, "first": 2, "second": 1}
    assert only(table("functions", tmp_path), name="second")["library"] == "libsecond.so"


@each_way
def test_a_proposal_leaves_out_just_what_it_lists(way, tmp_path):
    for language, hot in [("c", {"relax", "pass_on", "descend", "helper [counts_other.c]"}),
                          ("c++", COUNTED["c++"][1].keys() - {
                              "main", "Grid::step(double)", "int maths::twice<int>(int)",
                              "double maths::twice<double>(double)"})]:
        sources, planted = COUNTED[language]
        profile(way, sources, tmp_path, options=["-o", "before"])
        (tmp_path / "rules").write_text(
            pprof("select", "--min-calls=5", "--below=10", tmp_path / "before").stdout)
        assert profile(way, sources, tmp_path, options=["-oafter", "--select=rules"]).stderr == ""
        assert_timed(tmp_path / "after", planted.keys() - hot, language)
