"""profrun --files"""
import shutil

import pytest

from support.build import PROFRUN
from support.commands import only, run, table, where
from support.mpi import PROF, compile_serial, compile_with, each_mpi, messages, runs_in

FILES = "interpose/files.c"
# The compiler would otherwise turn one stdio call into another.
PLAIN = ("-fno-builtin", "-U_FORTIFY_SOURCE")
each_twin = pytest.mark.parametrize("flags", [
    (), ("-D_FORTIFY_SOURCE=2",), ("-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64")],
    ids=["plain", "fortified", "fortified 64"])


def program(*flags):
    return compile_serial(FILES, *PLAIN, *flags)


def sums(folder, rank=0):
    return {(row["file"], row["name"]): (row["calls"], row["bytes"])
            for row in where(table("io", folder), rank=rank)}


def profile(folder, *command):
    assert run(PROFRUN, "--files", *command, cwd=folder).stderr == ""
    assert len(runs_in(folder)) == 1
    return sums(folder)


def moved(found, *routines):
    totals = {}
    for (file, routine), (_, size) in found.items():
        if routine in routines:
            totals[file] = totals.get(file, 0) + size
    return totals


@each_twin
def test_posix_calls(tmp_path, flags):
    expected = {"open": (1, 0), "openat": (1, 0), "close": (1, 0), "write": (4, 3000),
                "pwrite": (1, 7), "writev": (1, 30), "pwritev": (1, 10), "fsync": (1, 0),
                "fdatasync": (1, 0), "read": (1, 100), "pread": (1, 30), "readv": (1, 30),
                "preadv": (1, 10)}
    assert profile(tmp_path, program(*flags), "posix") == {
        ("data", routine): value for routine, value in expected.items()}
    timer = only(table("flat", tmp_path), name="write")
    assert (timer["calls"], timer["group"]) == (4, "IO")
    assert 0 < only(table("io", tmp_path), name="write")["time_s"] <= 1.01 * timer["incl_s"]


@each_twin
def test_stdio_calls(tmp_path, flags):
    expected = {"fopen": (1, 0), "fclose": (1, 0), "fprintf": (1, 7), "vfprintf": (1, 4),
                "fputs": (1, 5), "fputc": (1, 1), "fwrite": (1, 400), "fflush": (1, 0),
                "fgets": (1, 7), "fread": (1, 410)}
    assert profile(tmp_path, program(*flags), "streams") == {
        ("text", routine): value for routine, value in expected.items()}


def test_a_reused_descriptor_gets_its_new_name(tmp_path):
    found = profile(tmp_path, program(), "reused_descriptors")
    assert moved(found, "write", "read") == {
        "first": 1, "second": 2, str(tmp_path.resolve() / "second"): 5}
    assert moved(found, "fwrite") == {"second": 3, "third": 4}
    assert only(table("flat", tmp_path), name="write")["calls"] == 3


def test_children_are_left_alone(tmp_path):
    assert profile(tmp_path, program(), "children") == {
        ("parent", "creat"): (1, 0), ("other", "creat"): (1, 0), ("parent", "write"): (1, 1)}


def test_an_inherited_file_has_the_kernels_name(tmp_path):
    run("sh", "-c", 'exec "$@" >output', "sh", PROFRUN, "--files", program(), "inherited",
        cwd=tmp_path)
    assert sums(tmp_path) == {(str(tmp_path.resolve() / "output"), "write"): (1, 12)}


def test_a_script_around_the_program_writes_no_run(tmp_path):
    timed = compile_serial("interpose/waits.c", "-D_GNU_SOURCE", *PROF)
    (tmp_path / "job.sh").write_text('echo start >log; "$1" planted; echo end >>log\n')
    run(PROFRUN, "--files", "bash", "job.sh", timed, cwd=tmp_path)
    assert [folder.name.split(".")[0] for folder in runs_in(tmp_path)] == ["waits"]


def test_nothing_is_written_when_measuring_is_off(tmp_path):
    run(PROFRUN, "--files", "--threads", "--no-enable", program(), "posix", cwd=tmp_path)
    assert runs_in(tmp_path) == []


def test_cxx_streams(tmp_path):
    standard = compile_serial("interpose/standard.cpp", "-D_GNU_SOURCE", *PROF)
    found = profile(tmp_path, standard, "streams")
    assert found["stream.txt", "fopen"] == found["stream.txt", "fclose"] == (2, 0)
    assert moved(found, "write", "writev") == moved(found, "read") == {"stream.txt": 100006}


@pytest.mark.skipif(not shutil.which("gfortran"), reason="there is no gfortran")
def test_fortran_records(tmp_path):
    found = profile(tmp_path, compile_with("gfortran", "interpose/records.f90"))
    assert found["values.bin", "open"] == found["values.bin", "close"] == (2, 0)
    assert moved(found, "write") == moved(found, "read") == {"values.bin": 8000}


@each_mpi
@pytest.mark.parametrize("switches", [("--files",), ("--files", "--threads")], ids=" ".join)
def test_the_work_of_mpi_is_not_the_programs(mpi, tmp_path, switches):
    result = mpi.profrun(2, *switches, mpi.compile("interpose/hybrid.c"), cwd=tmp_path)
    assert messages(result) == [] and len(runs_in(tmp_path)) == 1
    waits = {"pthread_create": 1, "pthread_join": 1} if "--threads" in switches else {}
    for rank in range(2):
        own = f"own.{rank}"
        assert sums(tmp_path, rank) == {
            (own, "creat"): (1, 0), (own, "write"): (1, 10 + rank), (own, "close"): (1, 0),
            ("shared", "MPI_File_open"): (1, 0), ("shared", "MPI_File_write_at"): (1, 100),
            ("shared", "MPI_File_close"): (1, 0)}
        rows = where(table("flat", tmp_path), rank=rank)
        assert {row["thread"] for row in rows} == {0, 1}
        assert {row["name"]: row["calls"] for row in rows if "THREADS" in row["group"]} == waits


def test_a_group_that_is_off_has_no_sums(tmp_path):
    assert profile(tmp_path, "--groups=-IO", program(), "posix") == {}
    assert [row["name"] for row in table("flat", tmp_path)] == [".application"]


def test_names_past_the_limit_share_a_row(tmp_path):
    found = profile(tmp_path, program(), "many_names")
    assert len(found) == 2 * 20001 and found["(other files)", "open"] == (5, 0)
