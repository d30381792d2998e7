"""profcc, profcxx and proffc in place of MPI's wrappers."""
import os
import shlex
import shutil
import subprocess

import pytest

from support.build import BUILD, LIB, SOURCE, has
from support.commands import only, run, table
from support.mpi import MPIS, first_mpi
from support.profcc import PROFCC, PROFCXX, PROFFC, need, run_and_count, timers, wrap, write

HELLO = """#include <mpi.h>
#include <prof.h>
int greet(void);
int main(int count, char **words)
{
    MPI_Init(&count, &words);
    PROF_START("manual");
    greet();
    PROF_STOP("manual");
    return MPI_Finalize();
}
"""
GREET = "#include <mpi.h>\nint greet(void) { return MPI_Barrier(MPI_COMM_WORLD); }\n"
SERIAL = '#include <prof.h>\nint main(void) { PROF_START("a"); PROF_STOP("a"); return 0; }\n'
INCLUDE = f"-I{BUILD}/include"
LINK = [f"-L{LIB}", f"-Wl,-rpath,{LIB}", "-lprof"]
WAY = "--source" if has("LIBCLANG") else "--functions"


def check_hello(mpi, program, folder, automatic=None):
    mpi.run(1, program, cwd=folder)
    rows = table("flat", folder)
    assert [only(rows, name=name)["calls"] for name in ("manual", "MPI_Barrier")] == [1, 1]
    assert timers(folder) == (automatic or {})


@pytest.fixture
def echo(tmp_path):
    """A compiler that prints its arguments, one a line."""
    write(tmp_path, {"echo": '#!/bin/sh\nprintf "%s\\n" "$@"\n'})
    (tmp_path / "echo").chmod(0o755)
    return lambda *words, **options: run(PROFCC, "--compiler", tmp_path / "echo", *words,
                                         cwd=tmp_path, **options).stdout.splitlines()


@pytest.mark.parametrize("line, added", [
    ("a.c -o a", LINK + [INCLUDE]),
    ("a.o b.o -shared", LINK),
    ("-x c -", LINK + [INCLUDE]),
    ("-c a.c", [INCLUDE]),
    ("-S a.c", [INCLUDE]),
    ("-E --functions a.c", [INCLUDE]),
    ("-MM a.c", [INCLUDE]),
    ("-fsyntax-only a.c", [INCLUDE]),
    ("a.h", [INCLUDE]),
    ("-MD -MF a.c a.o", LINK),
    ("-c a.s", []),
    ("-r a.o b.o -o c.o", []),
    ("-static a.o", [f"-L{LIB}", "-lprof"]),
    ("--version", []),
    ("-v", []),
    ("-print-file-name=libc.a", []),
])
def test_flags_are_added_only_where_they_apply(echo, line, added):
    assert echo(*line.split()) == line.replace("--functions", "").split() + added


def test_our_library_precedes_mpis(echo):
    first_mpi()
    assert echo("a.o", "-l", "mpi", "-lm") == ["a.o", *LINK[:2], "-lprofmpi", "-l", "mpi", "-lm"]


def test_response_files_are_read(echo, tmp_path):
    write(tmp_path, {"outer": "\ufeff@inner 'a b.c'\r\n", "inner": '-c --explain -DX="\\"y z\\""',
                     "loop": "@loop"})
    assert echo("@outer", "@absent") == ["-c", '-DX="y z"', "a b.c", "@absent", INCLUDE]
    assert "name itself" in run(PROFCC, "@loop", cwd=tmp_path, status=2).stderr


def test_a_command_too_long_for_the_kernel(tmp_path):
    write(tmp_path, {"a.c": SERIAL, "empty.a": "!<arch>\n",
                     "many": "a.c " + f"{'./' * 1500}empty.a " * 1000})
    wrap("gcc", "@many", cwd=tmp_path)
    assert (tmp_path / "a.out").exists()


@pytest.mark.parametrize("words, status, text", [
    ([], 2, "no input files"),
    (["--function", "a.c"], 2, "did you mean --functions?"),
    (["--functions", "--source", "a.c"], 2, "twice"),
    (["--functions=solve*", "a.c"], 2, "--select=FILE"),
    (["--statement=a.c", "a.c"], 2, "a file and a line"),
    (["--mpi=lam", "a.c"], 2, "choose from"),
    (["--select=absent", "a.c"], 2, "No such file"),
    (["a.c", "-o"], 2, "-o needs a value"),
    (["--compiler=/absent/cc", "a.c"], 127, "--compiler=COMMAND"),
    ([f"--compiler={PROFCC}", "-c", "a.c"], 2, "called it back"),
])
def test_wrong_usage_is_named(words, status, text, tmp_path):
    assert text in run(PROFCC, *words, cwd=tmp_path, status=status).stderr


@pytest.mark.parametrize("mpi", MPIS, ids=lambda mpi: mpi.name)
def test_each_mpi_by_flag_or_variable(mpi, tmp_path):
    write(tmp_path, {"hello.c": HELLO, "greet.c": GREET})
    run(PROFCC, "-c", "greet.c", env={"PROFCC_MPI": mpi.name}, cwd=tmp_path)
    run(PROFCC, "--mpi", mpi.name, "hello.c", "greet.o", env={"PROFCC_CC": "false"}, cwd=tmp_path)
    check_hello(mpi, "./a.out", tmp_path)
    shown = shlex.split(run(PROFCXX, f"--compiler={mpi.config('CXX')}", "-show").stdout)
    libraries = [word for word in shown if word.startswith("-l")]
    assert libraries[0] == "-lprofmpi" and len(libraries) > 1 and INCLUDE in shown


@pytest.mark.parametrize("mpi", MPIS, ids=lambda mpi: mpi.name)
def test_the_default_is_the_mpicc_on_the_path(mpi, tmp_path):
    def shown(*folders):
        path = ":".join([*(str(tmp_path / name) for name in folders), os.environ["PATH"]])
        return run(PROFCC, "-show", "a.c", env={"PATH": path}).stdout

    write(tmp_path, {"module/mpicc": f'#!/bin/sh\nexec {mpi.config("CC")} "$@" -DMODULE\n',
                     "script/mpicc": f'#!/bin/sh\nexec {PROFCC} "$@"\n'})
    for name in ("module", "script"):
        (tmp_path / name / "mpicc").chmod(0o755)
    for name, target in {"known": mpi.config("CC"), "ours": PROFCC}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "mpicc").symlink_to(target)
    assert shown("ours", "known") == run(PROFCC, "--mpi", mpi.name, "-show", "a.c").stdout
    assert {"-DMODULE", "-lprofmpi", *shown("known").split()} == set(shown("module").split())
    assert shown("script") == run(PROFCC, "--mpi", MPIS[0].name, "-show", "a.c").stdout


def test_a_wrapper_of_any_name_is_known_to_have_mpi(tmp_path):
    mpi = first_mpi()
    write(tmp_path, {"cc": f'#!/bin/sh\nexec {mpi.config("CC")} "$@"\n', "a.c": HELLO + GREET})
    (tmp_path / "cc").chmod(0o755)
    run(PROFCC, "a.c", env={"PROFCC_CC": tmp_path / "cc"}, cwd=tmp_path)
    check_hello(mpi, "./a.out", tmp_path)


def test_standard_input_and_a_static_link(tmp_path):
    subprocess.run([PROFCC, "--mpi=none", "--functions", "-static", "-xc", "-", "-o", "program"],
                   input=SERIAL.encode(), cwd=tmp_path, check=True, capture_output=True)
    assert run_and_count(tmp_path) == {"main": 1}
    assert timers(tmp_path, "USER") == {"a": 1}


def test_fortran(tmp_path):
    mpi = first_mpi()
    if not mpi.config("FC"):
        pytest.skip("this MPI has no Fortran")
    write(tmp_path, {"a.f90": """module physics
contains
  subroutine step()
    use mpi
    use prof
    call prof_start("manual")
    call MPI_Barrier(MPI_COMM_WORLD, i)
    call prof_stop("manual")
  end subroutine
end module
program demo
  use physics
  call MPI_Init(i)
  call step()
  call MPI_Finalize(i)
end program
"""})
    run(PROFFC, "-g", "a.f90", env={"PROFCC_OPTIONS": f"--source --mpi={mpi.name}"}, cwd=tmp_path)
    mpi.run(1, "./a.out", cwd=tmp_path)
    paths = [row["path"] for row in table("callpath", tmp_path)]
    assert any(path.endswith("physics::step => manual => MPI_Barrier") for path in paths)


def test_make_with_a_moved_tree_and_a_shared_library(tmp_path):
    mpi = first_mpi()
    tree = tmp_path / "moved, tree"
    for part in ("bin", "include", "lib"):
        shutil.copytree(BUILD / part, tree / part, symlinks=True,
                        ignore=shutil.ignore_patterns("*.a", "libprofread*", "pprof"))
    write(tmp_path, {"hello.c": HELLO, "greet.c": GREET, "Makefile": """CFLAGS = -fPIC -MMD -MP
hello: hello.o libgreet.so
\t$(CC) hello.o -L. -lgreet -Wl,-rpath,'$$ORIGIN' -o $@
libgreet.so: greet.o
\t$(CC) -shared $< -o $@
-include *.d
"""})
    env = {"PATH": f"{tree}/bin:{os.environ['PATH']}", "PROFCC_MPI": mpi.name}
    assert run("make", "-j2", f"CC=profcc {WAY}", env=env, cwd=tmp_path).stderr == ""
    run("make", "-q", cwd=tmp_path)
    assert f"{tree}/lib/libprofmpi.so" in run("ldd", tmp_path / "hello").stdout
    check_hello(mpi, "./hello", tmp_path, {"main": 1, "greet": 1})


@pytest.mark.parametrize("role", ["CMAKE_C_COMPILER", "MPI_C_COMPILER"])
def test_cmake(role, tmp_path):
    need("cmake")
    mpi = first_mpi() if role == "CMAKE_C_COMPILER" else MPIS[-1]
    write(tmp_path, {"hello.c": HELLO, "greet.c": GREET, "CMakeLists.txt": """
cmake_minimum_required(VERSION 3.13)
project(hello C)
find_package(MPI REQUIRED)
add_library(greet greet.c)
target_link_libraries(greet MPI::MPI_C)
add_executable(hello hello.c)
target_link_libraries(hello greet)
"""})
    env = {"PROFCC_OPTIONS": WAY, "PROFCC_MPI": mpi.name}
    run("cmake", "-B", "build", f"-D{role}={PROFCC}", env=env, cwd=tmp_path)
    assert run("cmake", "--build", "build", env=env, cwd=tmp_path).stderr == ""
    assert "Building" not in run("cmake", "--build", "build", env=env, cwd=tmp_path).stdout
    check_hello(mpi, "build/hello", tmp_path,
                {"main": 1, "greet": 1} if role == "CMAKE_C_COMPILER" else {})


def test_autoconf_finds_what_mpicc_would(tmp_path):
    need("autoconf")
    mpi = first_mpi()
    write(tmp_path, {"hello.c": HELLO, "greet.c": GREET, "configure.ac": """AC_INIT([hello], [1])
AC_PROG_CC
AC_CHECK_FUNCS([MPI_Init absent_function])
AC_CHECK_HEADERS([absent.h], [], [], [ ])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
""", "Makefile.in": "CC = @CC@\nCFLAGS = @CFLAGS@ @DEFS@\nhello: hello.o greet.o\n"})
    run("autoconf", cwd=tmp_path)
    answers = run("./configure", f"CC={PROFCC} {WAY} --mpi={mpi.name}", cwd=tmp_path,
                  env={"PROFMPI_ENABLE": 0}).stdout
    for answer in ("cross compiling... no", "MPI_Init... yes", "absent_function... no",
                   "absent.h... no", "accepts -g... yes"):
        assert answer in answers
    run("make", cwd=tmp_path)
    check_hello(mpi, "./hello", tmp_path, {"main": 1, "greet": 1})


def test_source_without_libclang_names_the_package(tmp_path):
    (tmp_path / "bin").mkdir()
    shutil.copy(PROFCC, tmp_path / "bin")
    result = run(tmp_path / "bin/profcc", "--source", SOURCE / "share/examples/stencil.c", status=2)
    assert "libclang-dev" in result.stderr
