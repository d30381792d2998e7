"""The ways in which the profiler gets into a program, and what it exports."""
import fnmatch
import platform
import re
import shutil
from pathlib import Path

import pytest

from support.build import BUILD, LIB, PROFRUN, SOURCE
from support.commands import only, run, table, where
from support.mpi import (MPIS, PROF, PROFMPI, compile_serial, each_mpi, first_mpi,
                         line_of, messages, mpi_named, runs_in)

JOB = SOURCE / "test/mpi/job.c"
INCLUDES = (f"-I{BUILD}/include", f"-I{SOURCE}")


def symbols(library, kinds="A-Z"):
    table_flag = "--extern-only" if str(library).endswith(".a") else "--dynamic"
    listing = run("nm", "--defined-only", table_flag, library).stdout
    return set(re.findall(rf"^\w+ [{kinds}] (\w+)", listing, re.MULTILINE))


def assert_one_right_profile(mpi, folder, *command, **options):
    result = mpi.run(2, *command, cwd=folder, **options)
    assert messages(result) == []
    assert len(runs_in(folder)) == 1
    rows = where(table("mpi", folder), rank=1)
    assert {row["name"][4:]: row["calls"] for row in rows} == {
        "Init": 1, "Comm_rank": 2, "Comm_size": 2, "Sendrecv_replace": 1, "Barrier": 1,
        "Finalize": 1}
    assert only(rows, name="MPI_Sendrecv_replace")["bytes_recv"] == 8
    return result


@each_mpi
def test_every_exported_function_is_wrapped(mpi):
    # Callbacks such as MPI_COMM_DUP_FN have no profiling twin, and are not calls of the program.
    exported = symbols(mpi.config("LIBRARY"), "TWi")
    functions = {name for name in exported if name.startswith("MPI_") and f"P{name}" in exported}
    wrapped = symbols(LIB / f"libprofmpi-{mpi.name}.a")
    assert {name for name in wrapped if name.startswith("MPI_")} == functions
    assert wrapped - symbols(LIB / "libprofmpi.so.1") == {
        name for name in wrapped if name.startswith(("prof", "ompt_", "__cyg_"))}
    assert len(functions) > 400
    if mpi.config("LIBRARY").endswith("libmpich.so.12.2.2"):
        assert len(functions) == 619


def test_nothing_is_exported_but_what_the_lists_name():
    lists = {"libprof.so.1": "libprof.map", "libprofmpi.so.1": "libprofmpi.map",
             "profmpi/libprofmpi-*.so": "set.map", "*.a": "static.txt",
             "profmpi/libprof-files.so": "libprof-files.map"}
    for pattern, name in lists.items():
        text = (SOURCE / "lib/exports" / name).read_text()
        allowed = re.findall(r"^\s*(\w+\*?);?$", text, re.MULTILINE)
        for library in LIB.glob(pattern):
            assert [symbol for symbol in symbols(library, "B-Z")
                    if not any(fnmatch.fnmatchcase(symbol, one) for one in allowed)] == []


@each_mpi
def test_library_before_the_objects(mpi, tmp_path):
    for flags in [(), ("-DPROF_DISABLE",)]:
        folder = tmp_path / str(len(flags))
        folder.mkdir()
        run(mpi.config("CC"), "-Wl,--as-needed", *PROFMPI, *INCLUDES, *flags, JOB, "-o", "app",
            cwd=folder)
        assert_one_right_profile(mpi, folder, "./app")


@each_mpi
@pytest.mark.parametrize("static", [False, True], ids=["shared", "archive"])
@pytest.mark.parametrize("launcher", [(), (PROFRUN,)], ids=["alone", "under profrun"])
def test_linked(mpi, tmp_path, static, launcher):
    flags = (LIB / f"libprofmpi-{mpi.name}.a",) if static else PROFMPI
    assert_one_right_profile(mpi, tmp_path, *launcher, mpi.compile("mpi/job.c", *flags))


@pytest.mark.parametrize("library", [PROF, (LIB / "libprof.a",)], ids=["shared", "archive"])
def test_the_serial_library_under_profrun_is_one_profile(tmp_path, library):
    first_mpi().profrun(2, first_mpi().compile("mpi/job.c", *library), "imbalance", cwd=tmp_path)
    assert len(runs_in(tmp_path)) == 1
    assert {"work", "MPI_Barrier"} <= {row["name"] for row in table("flat", tmp_path)}


def test_mpi_linked_statically_too(tmp_path):
    mpi = mpi_named("mpich")
    archive = Path(mpi.config("LIBRARY")).with_name("libmpich.a")
    if not archive.exists():
        pytest.skip("this MPICH has no static library")
    needed = re.findall(r"NEEDED\s+(lib\S+)", run("objdump", "-p", mpi.config("LIBRARY")).stdout)
    run("cc", *INCLUDES, "-isystem", mpi.config("INCLUDE"), JOB, LIB / "libprofmpi.a", archive,
        *(f"-l:{name}" for name in needed), "-o", "app", cwd=tmp_path)
    assert_one_right_profile(mpi, tmp_path, "./app")

    run("cc", *INCLUDES, "-isystem", mpi.config("INCLUDE"), "-DPROF_DISABLE", JOB, archive,
        *(f"-l:{name}" for name in needed), "-o", "plain", cwd=tmp_path)
    [warning] = messages(mpi.profrun(2, "./plain", cwd=tmp_path))
    assert "libprofmpi.a" in warning


@each_mpi
@pytest.mark.parametrize("libraries", ["${PROFMPI} MPI::MPI_C", "${MPI_C_LIBRARIES} ${PROFMPI}"],
                         ids=["before MPI", "after MPI"])
def test_cmake(mpi, tmp_path, libraries):
    if not shutil.which("cmake"):
        pytest.skip("cmake is not installed")
    (tmp_path / "CMakeLists.txt").write_text(
        f'cmake_minimum_required(VERSION 3.10)\nproject(app C)\nfind_package(MPI REQUIRED)\n'
        f'find_library(PROFMPI profmpi PATHS "{LIB}" NO_DEFAULT_PATH)\n'
        f'add_executable(app "{JOB}")\ntarget_link_libraries(app {libraries} pthread)\n'
        f'target_include_directories(app PRIVATE "{BUILD}/include" "{SOURCE}"\n'
        '  ${MPI_C_INCLUDE_DIRS})\n')
    run("cmake", f"-DMPI_C_COMPILER={mpi.config('CC')}", ".", cwd=tmp_path)
    run("cmake", "--build", ".", cwd=tmp_path)
    if libraries.endswith("MPI_C"):
        assert_one_right_profile(mpi, tmp_path, "./app")
    else:
        [warning] = messages(mpi.run(2, "./app", cwd=tmp_path))
        assert "put -lprofmpi before it" in warning


@each_mpi
@pytest.mark.parametrize("way", ["preloaded", "plugin linked", "host linked"])
def test_mpi_loaded_by_dlopen(mpi, tmp_path, way):
    plugin = mpi.compile("mpi/mpi_plugin.c", "-shared", "-fPIC", "-Wl,-z,nodelete",
                         *(PROFMPI if way == "plugin linked" else ()))
    host = compile_serial("timers/plugin_host.c", *(PROFMPI if way == "host linked" else ()))
    result = (mpi.profrun if way == "preloaded" else mpi.run)(2, host, plugin, cwd=tmp_path)
    assert messages(result) == []
    row = only(table("mpi", "--sites", tmp_path), rank=1, name="MPI_Bcast")
    assert (row["function"], row["bytes_recv"]) == ("work", 4)


@each_mpi
def test_mpi_reached_through_dlsym_gets_a_message(mpi, tmp_path):
    result = mpi.profrun(2, compile_serial("mpi/through_dlsym.c"), mpi.config("LIBRARY"),
                         cwd=tmp_path)
    [warning] = messages(result)
    assert "dlsym" in warning


def test_a_program_with_address_sanitizer(tmp_path):
    program = first_mpi().compile("mpi/job.c", "-fsanitize=address", "-DPROF_DISABLE")
    fixed = ("setarch", platform.machine(), "-R")
    bare = first_mpi().run(2, *fixed, program, cwd=tmp_path, status=None,
                           env={"ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0"})
    if re.search(r"SUMMARY: AddressSanitizer: .*/libmpi", bare.stderr):
        pytest.skip("AddressSanitizer finds a fault in this MPI even without profmpi")
    assert_one_right_profile(first_mpi(), tmp_path, *fixed, PROFRUN, program,
                             env={"ASAN_OPTIONS": "detect_leaks=0"})


def test_a_function_that_no_library_has_returns_an_error(tmp_path):
    first_mpi()
    [warning] = messages(run(PROFRUN, compile_serial("mpi/through_dlsym.c"), cwd=tmp_path))
    assert "MPI_Init" in warning


def test_an_mpi_without_wrappers_runs_unprofiled(tmp_path):
    library = compile_serial("mpi/unknown_mpi.c", "-DLIBRARY", "-shared", "-fPIC")
    result = first_mpi().profrun(2, compile_serial("mpi/unknown_mpi.c", library), "word",
                                 cwd=tmp_path)
    assert result.stdout == "started 2 word\n" * 2
    [warning] = messages(result)
    assert "--with-mpi" in warning and "unprofiled" in warning
    assert runs_in(tmp_path) == []


def test_a_set_is_chosen_by_abi_not_by_name(tmp_path):
    """As Intel MPI, MVAPICH and Cray MPICH have it: MPICH's ABI in a file of another name."""
    mpi = mpi_named("mpich")
    soname = re.search(r"SONAME\s+(\S+)", run("objdump", "-p", mpi.config("LIBRARY")).stdout)[1]
    other = "libvnd" + soname[6:]
    original = Path(mpi.config("LIBRARY")).read_bytes()
    (tmp_path / other).write_bytes(original.replace(soname.encode(), other.encode()))
    run("cc", *INCLUDES, "-isystem", mpi.config("INCLUDE"), JOB, *PROFMPI, other, "-o", "app",
        cwd=tmp_path)
    folders = f"{tmp_path}:{Path(mpi.config('LIBRARY')).parent}"
    assert_one_right_profile(mpi, tmp_path, "./app", env={"LD_LIBRARY_PATH": folders})


def test_a_function_that_this_mpi_lacks_does_not_link(tmp_path):
    mpi = next((mpi for mpi in MPIS if not mpi.has("MPI_Send_c")), None) or first_mpi()
    (tmp_path / "app.c").write_text("int MPI_Send_c(void); int main(void) { return MPI_Send_c(); }")
    result = run(mpi.config("CC"), "app.c", *PROFMPI, cwd=tmp_path, status=None)
    assert (result.returncode == 0) == mpi.has("MPI_Send_c")


@each_mpi
def test_another_tool_behind_us_is_chained_to(mpi, tmp_path):
    tool = mpi.compile("mpi/other_tool.c", "-shared", "-fPIC")
    result = assert_one_right_profile(mpi, tmp_path, "env", f"LD_PRELOAD={tool}", PROFRUN,
                                      mpi.compile("mpi/job.c", "-DPROF_DISABLE"))
    assert result.stdout.count("saw a barrier") == 2


@each_mpi
def test_another_tool_in_front_of_us_is_named(mpi, tmp_path):
    tool = mpi.compile("mpi/other_tool.c", "-shared", "-fPIC")
    result = mpi.run(2, "env", f"LD_PRELOAD={tool}", mpi.compile("mpi/job.c", *PROFMPI),
                     cwd=tmp_path)
    [warning] = messages(result)
    assert "other_tool.so defines MPI_Barrier" in warning


@each_mpi
def test_stack_depth_reaches_the_users_line(mpi, tmp_path):
    library = mpi.compile("mpi/layers.c", "-DLIBRARY", "-shared", "-fPIC")
    mpi.profrun(1, "--stack-depth", 4, mpi.compile("mpi/layers.c", library), cwd=tmp_path)
    assert {row["path"]: row["calls"] for row in table("callpath", tmp_path)
            if row["path"].endswith("MPI_Bcast")} == {
        f".application => main => {user} => library_send => inner_send => MPI_Bcast": calls
        for user, calls in [("first_user", 3), ("second_user", 1)]}
    own = only(table("mpi", "--sites", tmp_path), name="MPI_Bcast")
    assert (own["function"], own["calls"]) == ("inner_send", 4)
    rows = where(table("mpi", "--sites", "--skip", "layers.so", tmp_path), name="MPI_Bcast")
    assert {(row["function"], row["line"], row["bytes_sent"]) for row in rows} == {
        ("first_user", line_of("mpi/layers.c", "library_send(1)"), 12),
        ("second_user", line_of("mpi/layers.c", "library_send(2)"), 8)}
