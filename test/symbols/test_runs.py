"""From real runs to `pprof mpi --sites`."""
import re

import pytest

from support.commands import only, pprof, table, where
from support.mpi import first_mpi, runs_in


def compile_job(shop, flags, source="job.c", name="job"):
    compiler = first_mpi().config("FC" if source.endswith(".f90") else "CC")
    if not compiler:
        pytest.skip("the MPI library has no Fortran compiler")
    shop.shell(f"{compiler} -O2 {flags} {source} -o {name}")


def profile(shop, *arguments):
    """The run's folder, and what the job printed."""
    shop.run.rmdir()
    result = first_mpi().profrun(1, "./job", *arguments, cwd=shop.folder)
    [folder] = runs_in(shop.folder)
    return folder, result.stdout


def site(row):
    return row["function"], row["file"], row["line"] or 0


def check_job(shop, folder, *options):
    rows = table("mpi", "--sites", folder, *options)
    assert site(only(rows, name="MPI_Init")) == shop.frame("main", "job.c", "init")
    assert site(only(rows, name="MPI_Barrier")) == shop.frame("settle", "job.c", "barrier")
    broadcast = only(rows, name="MPI_Bcast")
    assert site(broadcast) == shop.frame("share", "job.c", "bcast")
    line = shop.frame("main", "job.c", "share").line
    assert re.search(rf"main.*job\.c:{line}\b", broadcast["inlined_in"])


def check_offsets(folder, reason):
    for row in table("mpi", "--sites", folder):
        assert re.fullmatch(r"job\+0x[0-9a-f]+", row["function"]) and site(row)[1:] == ("", 0)
    result = pprof("mpi", "--sites", folder, env={"COLUMNS": 1000})
    assert reason in result.stdout + result.stderr


@pytest.mark.parametrize("flags", ["-gdwarf-5 -fPIE -pie", "-gdwarf-4 -fno-pie -no-pie",
                                   "-g -Wl,--build-id=none"])
def test_inlined_and_tail_calls(shop, flags):
    compile_job(shop, flags)
    check_job(shop, profile(shop)[0])


def test_fortran(shop):
    compile_job(shop, "-g -fno-inline", "job.f90")
    rows = table("mpi", "--sites", profile(shop)[0])
    assert site(only(rows, name="MPI_Init")) == shop.frame("heat", "job.f90", "init")
    assert site(only(rows, name="MPI_Barrier")) == shop.frame("solver::settle", "job.f90",
                                                              "barrier")


def test_two_libraries_at_one_address(shop):
    compile_job(shop, "-g", "job.c -ldl")
    for name in ("one", "two"):
        compile_job(shop, f"-g -shared -fPIC -DNAME={name}", "plugin.c", f"{name}.so")
    folder, output = profile(shop, "./one.so", "./two.so", "./one.so")
    rows = where(table("mpi", "--sites", folder), name="MPI_Barrier")
    assert {site(row): row["calls"] for row in rows} == {
        shop.frame("settle", "job.c", "barrier"): 1,
        shop.frame("one", "plugin.c", "barrier"): 1 + 3,
        shop.frame("two", "plugin.c", "barrier"): 2,
    }
    if len(set(output.split())) > 1:
        pytest.skip("the loader did not use one address for both libraries")


def test_stripped_binary_and_its_debug_file(shop):
    compile_job(shop, "-g")
    shop.shell("mkdir kept", "objcopy --only-keep-debug job kept/job.debug",
               "objcopy --strip-all --add-gnu-debuglink=kept/job.debug job")
    folder, _ = profile(shop)
    check_offsets(folder, "has no debug information")
    check_job(shop, folder, "--symbols", shop.folder / "kept")
    check_job(shop, folder)


def test_rebuilt_before_the_first_read(shop):
    compile_job(shop, "-g")
    folder, _ = profile(shop)
    shop.shell("mv job measured")
    compile_job(shop, "-g -O0")
    check_offsets(folder, "was rebuilt")
    shop.shell("mv measured job")
    check_job(shop, folder)


@pytest.mark.parametrize("first_command", ["pack", "flat"])
def test_rebuilt_after_packing(shop, first_command):
    compile_job(shop, "-g")
    folder, _ = profile(shop)
    pprof(first_command, folder)
    compile_job(shop, "-g -O0")
    check_job(shop, folder)
