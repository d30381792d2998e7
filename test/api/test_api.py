import glob
import math
import shutil

import pytest

from support.build import BUILD, CONFIG, LIB, PROFRUN, SOURCE
from support.commands import only, run, table, where
from support.mpi import (PROF, PROFMPI, compile_serial, compile_with, first_mpi, messages,
                         mpi_named)
from support.reader import read_run


@pytest.fixture
def case(tmp_path):
    def run_case(name, *flags, library=PROF):
        launcher = [PROFRUN, *flags] if flags else []
        return run(*launcher, compile_serial("api/features.c", *library), name, cwd=tmp_path)
    return run_case


def calls_by_path(folder, *options):
    return {row["path"].replace(".application => ", ""): row["calls"]
            for row in table("callpath", folder, *options) if row["path"] != ".application"}


def calls_by_name(folder, *options):
    return {row["name"]: row["calls"] for row in table("flat", folder, *options)
            if row["name"] != ".application"}


def installed(compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    return compiler


@pytest.mark.parametrize("define", ["-DENABLED", "-DPROF_DISABLE"])
@pytest.mark.parametrize("compiler, language, standard", [
    ("gcc", "c", "c99"), ("clang", "c", "c99"), ("g++", "c++", "c++11"), ("clang", "c++", "c++11")])
def test_the_header_is_clean(compiler, language, standard, define):
    result = run(installed(compiler), "-x", language, f"-std={standard}", "-pedantic", "-Wall",
                 "-Wextra", "-Wshadow", define, f"-I{BUILD}/include", "-fsyntax-only",
                 SOURCE / "test/api/every_macro.c")
    assert result.stderr == ""


def test_scopes_in_c(case, tmp_path):
    assert case("scopes").stderr == ""
    assert calls_by_path(tmp_path) == {
        "leaves_early": 6, "leaves_early => from a buffer": 2,
        "leaves_early => from a buffer => same block": 2, "after": 1}


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_scopes_in_cxx(tmp_path, compiler):
    program = compile_with(installed(compiler), "api/classes.cpp", "-O2", *PROF)
    assert run(program, cwd=tmp_path).stderr == ""
    full = calls_by_name(tmp_path)
    assert sorted(calls for name, calls in full.items() if "twice" in name) == [1, 2]
    assert sum("overloaded(" in name for name in full) == 2
    assert {"shapes::Ring::area", "shapes::Polygon<3>::area"} <= set(full)
    assert {"twice [Number = int]", "twice [Number = double]"} <= set(
        calls_by_name(tmp_path, "--names", "short"))
    assert calls_by_path(tmp_path, "--names", "merged") == {
        "shapes::Ring::area": 1, "shapes::Polygon::area": 2, "twice": 3, "overloaded": 2,
        "overloaded => temporary": 1, "caught": 1, "on a thread": 1}
    assert read_run(tmp_path).ranks[0].threads[1].name == "helper"


def test_a_timer_is_no_cancellation_point(case, tmp_path):
    case("cancelled")
    assert calls_by_name(tmp_path) == {"work": 1}


def test_a_c11_thread_keeps_its_name(case, tmp_path):
    case("c11_thread")
    assert read_run(tmp_path).ranks[0].threads[1].name == "mesher"


@pytest.mark.parametrize("flag, paths", [
    ("--groups=", ["solve", "solve => write file", "solve => plain", "solve => plain => inside"]),
    ("--groups=-Numerics", ["write file", "plain", "plain => inside"]),
    ("--groups=numerics,output", ["solve", "solve => write file"]),
    ("--groups=output,user,-slow", ["plain", "plain => inside"]),
    ("--exclude=pl?in,write*", ["solve", "solve => inside"]),
    ("--include=*i*e", ["write file", "inside"]),
])
def test_selection_at_start_up(case, tmp_path, flag, paths):
    assert case("grouped", flag).stderr == ""
    assert calls_by_path(tmp_path) == dict.fromkeys(paths, 3)


def test_a_timer_shows_its_groups(case, tmp_path):
    case("grouped")
    assert {row["name"]: row["group"] for row in table("flat", tmp_path)} == {
        ".application": "DEFAULT", "solve": "numerics", "write file": "output|slow",
        "plain": "USER", "inside": "USER"}


@pytest.mark.parametrize("flags", [(), ("--counters=cpu_time",)], ids=["plain", "with counters"])
def test_groups_switched_at_run_time(case, tmp_path, flags):
    assert case("switched", *flags).stderr == ""
    assert calls_by_path(tmp_path) == {
        "solve": 6, "solve => write file": 5, "solve => plain": 5, "solve => plain => inside": 5,
        "write file": 4, "plain": 4, "plain => inside": 4, "after": 1}


def test_a_recursive_timer_that_is_switched_off_ends_at_its_own_stop(case, tmp_path):
    assert case("off_in_recursion").stderr == ""
    inner = only(table("callpath", tmp_path), path=".application => descend => descend")
    assert inner["calls"] == 1 and inner["excl_s"] >= 0.05


def test_mpi_can_be_left_out(tmp_path):
    mpi = first_mpi()
    result = mpi.profrun(2, "--groups=-MPI", mpi.compile("mpi/job.c", *PROFMPI), "imbalance",
                         cwd=tmp_path)
    assert messages(result) == []
    assert calls_by_name(tmp_path) == {"work": 1}
    assert {row["status"] for row in table("nodes", tmp_path)} == {"complete"}
    assert read_run(tmp_path).ranks[0].span == 0


@pytest.mark.parametrize("flags, library", [((), PROF), (("--enable",), (LIB / "libprof.a",))],
                         ids=["shared", "archive under profrun"])
def test_events(case, tmp_path, flags, library):
    [warning] = messages(case("events", *flags, library=library))
    assert "not finite" in warning
    rows = table("events", tmp_path)
    large = only(rows, name="near a billion")
    assert [large[key] for key in ("count", "min", "max", "mean")] == [5, 1e9 + 1, 1e9 + 5, 1e9 + 3]
    assert large["stddev"] == pytest.approx(math.sqrt(2), rel=1e-9)
    assert {row["within"]: (row["count"], row["min"], row["max"])
            for row in where(rows, name="size")} == {".application => first": (2, -2, -1),
                                                     ".application => second": (3, -5, -3)}


def test_events_set_off_no_floating_point_trap(case, tmp_path):
    case("events_under_traps", "--trace")
    assert {row["name"]: (row["count"], row["min"], row["max"])
            for row in table("events", tmp_path)} == {"diverges": (2, 1, 1e200),
                                                      "converges": (2, 1e-300, 1e-200)}


def test_phases_and_parameters(case, tmp_path):
    assert case("phases_and_parameters").stderr == ""
    assert calls_by_path(tmp_path) == {
        "step [0]": 1, "step [1]": 1, "step [2]": 1, "output": 1,
        "step [0] => level [n=0]": 1, "step [1] => level [n=0]": 1, "step [1] => level [n=1]": 1,
        "step [2] => level [n=0]": 2, "step [2] => level [n=1]": 1}
    assert len(where(table("flat", tmp_path), group="PHASE")) == 4


@pytest.mark.parametrize("flags", [(), ("--counters=cpu_time",)], ids=["alone", "beside another"])
def test_software_counters(case, tmp_path, flags):
    case("counts", *flags)
    row = only(table("flat", tmp_path), name="outer")
    assert [row[key] for key in ("excl_cells", "incl_cells", "excl_solves", "incl_solves")] == [
        5000000000, 5000000021, 0, 3]


def test_query_pause_dump_and_metadata(case, tmp_path):
    result = case("control", "--no-recovery", "--param", "n=8000", "--param=grid = 4x4,n=9000")
    calls, inclusive, exclusive, slept, inner = map(float, result.stdout.split())
    assert calls == 2
    assert (inclusive, exclusive) == pytest.approx((slept + inner, slept), abs=0.01)
    assert calls_by_name(tmp_path) == {"outer": 2, "inner": 1}
    assert table("events", tmp_path) == []
    assert only(table("nodes", tmp_path))["status"] == "killed after its last checkpoint"
    facts = {row["key"]: row["value"] for row in table("info", tmp_path)}
    assert (facts["metadata.mesh"], facts["param.n"], facts["param.grid"]) == ("fine", 9000, "4x4")


def test_a_parameter_needs_a_name_and_a_value(tmp_path):
    assert "NAME=VALUE" in run(PROFRUN, "--param", "8000", "true", cwd=tmp_path, status=2).stderr


def test_fortran(tmp_path):
    if not CONFIG["FC"]:
        pytest.skip("configure found no gfortran")
    program = compile_with(CONFIG["FC"], "api/free_form.f90", SOURCE / "test/api/fixed_form.f",
                           *PROF)
    assert run(program, cwd=tmp_path).stderr == ""
    assert calls_by_path(tmp_path) == {
        "step [1]": 1, "step [1] => padded": 1, "step [2]": 1, "step [2] => padded": 1,
        "step [2] => padded => level [n=3]": 1, "OLD CODE": 1}
    assert only(table("flat", tmp_path), name="padded")["excl_cells"] == 20
    assert {row["name"]: row["mean"] for row in table("events", tmp_path)} == {
        "residual": 0.75, "kinds": pytest.approx(2.5), "X": 2}
    assert only(table("info", tmp_path), key="metadata.solver")["value"] == "cg"


def test_python(tmp_path):
    if not glob.glob("/usr/lib/python3/dist-packages/mpi4py"):
        pytest.skip("the package python3-mpi4py is not installed")
    result = mpi_named("openmpi").profrun(
        2, "/usr/bin/python3", "-B", SOURCE / "test/api/with_timers.py", cwd=tmp_path,
        env={"PYTHONPATH": LIB / "profmpi/python"})
    assert messages(result) == []
    assert calls_by_path(tmp_path, 1)["größe => exchange => MPI_Barrier"] == 3
    assert only(table("events", tmp_path), rank=1)["mean"] == 2.5


def test_the_expression_example_times_each_statement(tmp_path):
    run(compile_serial("../share/examples/expressions.cpp", *PROF), cwd=tmp_path)
    assert {name.replace(" ", ""): calls
            for name, calls in calls_by_name(tmp_path, "--names", "short").items()} == {
        "Array::operator=[Expression=Sum<Array,Array>]": 100,
        "Array::operator=[Expression=Sum<Product<Array,Array>,Product<Array,Array>>]": 50}


def test_the_thread_pool_example_lumps_or_separates(tmp_path):
    program = compile_serial("../share/examples/thread_pool.c", *PROF)
    run(program, cwd=tmp_path)
    assert calls_by_path(tmp_path, "--total") == {"task": 30, "assemble": 10, "factorise": 10}
    assert run(program, "--map", cwd=tmp_path).stderr == ""
    assert calls_by_path(tmp_path, "--total") == {
        "assemble": 10, "factorise": 10, "assemble => task": 20, "factorise => task": 10}
    flat = table("flat", "--total", tmp_path)
    assert 0.04 <= only(flat, name="assemble")["incl_s"] < 0.2 <= \
        only(flat, name="factorise")["incl_s"]
