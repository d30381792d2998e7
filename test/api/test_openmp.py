import shutil

import pytest

from support.build import CONFIG, PROFRUN, has
from support.commands import only, run, table, where
from support.mpi import PROF, PROFMPI, compile_with, each_mpi, line_of, messages

pytestmark = pytest.mark.skipif(not has("OMPT"), reason="configure found no omp-tools.h")
PASSIVE = {"OMP_WAIT_POLICY": "passive", "KMP_BLOCKTIME": 0}


def run_openmp(compiler, case, folder):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    launcher = [PROFRUN, "--llvm-openmp"] if compiler == "gcc" else []
    program = compile_with(compiler, "api/openmp.c", "-fopenmp", *PROF)
    assert run(*launcher, program, case, cwd=folder, env=PASSIVE).stderr == ""


def named(rows, start):
    return [row for row in rows if row["name"].startswith(start)]


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
def test_regions_loops_and_waits(tmp_path, compiler):
    run_openmp(compiler, "regions", tmp_path)
    flat = table("flat", tmp_path)
    first, worker = named(flat, "omp parallel")
    assert first["name"] == worker["name"] and first["calls"] == worker["calls"] == 2
    if compiler == "clang":
        assert first["name"] == f"omp parallel at openmp.c:{line_of('api/openmp.c', 'the region')}"
    # The 0.3 s between the regions are not the worker's.
    assert 0.17 < worker["incl_s"] <= first["incl_s"] + 0.001
    assert [row["calls"] for row in named(flat, "omp loop")] == [2, 2]
    assert sum(row["excl_s"] for row in named(flat, "omp critical")) > 0.03
    assert sum(row["excl_s"] for row in named(flat, "omp barrier")) > 0.07
    assert all(row["path"].startswith(".application => solve")
               for row in where(table("callpath", tmp_path), thread=1)[1:])
    assert only(flat, thread=1, name="solve")["calls"] == 0


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
def test_recursive_tasks_are_counted_side_by_side(tmp_path, compiler):
    run_openmp(compiler, "tasks", tmp_path)
    flat = table("flat", "--total", tmp_path)
    assert [row["calls"] for row in named(flat, "omp task at")] == [232, 232]
    assert only(flat, name="split")["calls"] == 232
    assert len(table("callpath", "--total", tmp_path)) < 20


def test_an_idle_worker_is_not_still_in_its_last_region(tmp_path):
    run_openmp("clang", "dump_while_idle", tmp_path)
    first, worker = named(table("flat", tmp_path), "omp parallel")
    assert 0.02 <= worker["incl_s"] <= first["incl_s"] + 0.001


def test_gccs_runtime_gets_an_offer(tmp_path):
    program = compile_with("gcc", "api/openmp.c", "-fopenmp", *PROF)
    [offer] = messages(run(PROFRUN, program, "tasks", cwd=tmp_path, env=PASSIVE))
    assert "--llvm-openmp" in offer
    assert run(PROFRUN, "--no-openmp", program, "tasks", cwd=tmp_path, env=PASSIVE).stderr == ""


@each_mpi
def test_the_hybrid_example_gives_back_its_planted_times(mpi, tmp_path):
    if not CONFIG["FC"]:
        pytest.skip("configure found no gfortran")
    kernel = compile_with(CONFIG["FC"], "../share/examples/hybrid_kernel.f90", "-c")
    program = mpi.compile("../share/examples/hybrid.cpp", "-fopenmp", kernel, *PROFMPI,
                          "-lgfortran")
    assert messages(mpi.profrun(2, "--llvm-openmp", program, cwd=tmp_path, env=PASSIVE)) == []
    rows = [row for row in table("callpath", tmp_path) if row["path"].endswith("kernel")]
    assert [(row["rank"], row["thread"], row["calls"]) for row in rows] == [
        (0, 0, 4), (0, 1, 4), (1, 0, 4), (1, 1, 4)]
    for row in rows:
        assert row["path"].startswith(".application => solve => omp parallel at hybrid.cpp:")
        planted = 0.08 * (row["rank"] + row["thread"] + 1)
        assert planted <= row["incl_s"] < planted + 0.04
    metrics = {row["metric"]: row["value"] for row in table("efficiency", tmp_path)}
    # In ms a step, the ranks are outside MPI for 50 and 70, and their threads work for 70 and 110.
    assert metrics["load_balance"] == pytest.approx(60 / 70, abs=0.07)
    assert metrics["thread"] == pytest.approx(180 / 240, abs=0.07)
