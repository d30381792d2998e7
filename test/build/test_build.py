"""configure and make install, as users meet them."""
import os
import shutil

import pytest

from support.build import BUILD, CONFIG, SOURCE
from support.commands import only, run, table
from support.mpi import MPIS, first_mpi, messages, mpi_named


def configure(folder, *options, **more):
    return run(SOURCE / "configure", f"--build-dir={folder}", *options, **more)


def test_mpich_comes_first_whatever_mpicc_is(tmp_path):
    mpich, other = mpi_named("mpich"), mpi_named("openmpi")
    if not mpich.config("CC").endswith("mpicc.mpich"):
        pytest.skip("this MPICH was named with --with-mpi")
    (tmp_path / "mpicc").write_text(f'#!/bin/sh\nexec {other.config("CC")} "$@"\n')
    (tmp_path / "mpicc").chmod(0o755)
    summary = configure(tmp_path / "build", "--without-fortran",
                        env={"PATH": f"{tmp_path}:{os.environ['PATH']}"}).stdout
    assert [line.split()[1] for line in summary.splitlines() if line.startswith("  MPI")] == [
        "mpich:", "openmpi:"]
    assert "### MPI through" in (tmp_path / "build/config.log").read_text()


def test_any_compiler_wrapper_can_be_named(tmp_path):
    """Cray's is called cc, and answers none of the options that mpicc has."""
    (tmp_path / "cc").write_text(f'#!/bin/sh\nexec {first_mpi().config("CC")} "$@"\n')
    (tmp_path / "cc").chmod(0o755)
    configure(tmp_path / "build", f"--with-mpi={tmp_path}/cc",
              *(f"--with-mpi={mpi.config('CC')}" for mpi in MPIS[1:]))
    config = (tmp_path / "build/config.mk").read_text()
    assert f"MPI_SETS := {CONFIG['MPI_SETS']}\n" in config
    assert f"_LIBRARY := {first_mpi().config('LIBRARY')}\n" in config


def test_a_bare_j_means_a_job_for_each_core():
    planned = run("make", "-j", "-n", f"BUILD={BUILD}", "lint-format", cwd=SOURCE).stdout
    assert "nproc) lint-format" in planned and "clang-format --dry-run" in planned


def test_a_build_with_nothing_optional(tmp_path):
    compiler = "clang" if shutil.which("clang") else "cc"
    parts = configure(tmp_path, "--help").stdout.split("one of:")[1].split()
    summary = configure(tmp_path, *(f"--without-{part}" for part in parts), f"CC={compiler}",
                        "CFLAGS=-O0 -Werror").stdout
    assert "left out" in summary and "HAVE_" not in (tmp_path / "config.h").read_text()
    run("make", "-j2", f"BUILD={tmp_path}", cwd=SOURCE, timeout=300)
    result = run(tmp_path / "bin/profrun", "--counters", "PAPI_TOT_CYC,cpu_time", "true",
                 cwd=tmp_path)
    [warning] = messages(result)
    assert "libpapi-dev" in warning
    assert ".application" in run(tmp_path / "bin/pprof", cwd=tmp_path).stdout
    assert "excl_cpu_time" in only(table("flat", tmp_path))


@pytest.mark.parametrize("option, text", [
    ("--prefx=/opt", "--help lists them"),
    ("--without-cheese", "left out are mpi fortran papi"),
    ("--with-mpi=/nowhere/mpicc", "no such program"),
    ("--with-mpi=cc", "cannot build an MPI program"),
    ("--with-libdwarf=/nowhere", "libdwarf-dev"),
    ("CC=false", "cannot build a C11 program"),
])
def test_configure_says_what_is_wrong(tmp_path, option, text):
    assert text in configure(tmp_path, option, status=2).stderr
    assert not (tmp_path / "config.mk").exists()


def test_without_apt_the_packages_are_listed(tmp_path):
    for tool in ("dirname", "mkdir", "cat"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    result = configure(tmp_path / "build", "--install-deps", env={"PATH": tmp_path}, status=2)
    assert "no apt" in result.stdout and "libmpich-dev" in result.stdout


def test_the_viewers_packages_need_no_root(tmp_path):
    source, tools = tmp_path / "source", tmp_path / "tools"
    shutil.copytree(SOURCE / "mk", source / "mk")
    shutil.copy(SOURCE / "configure", source)
    (source / "viewer").mkdir()
    (source / "viewer/package-lock.json").write_text("pinned")
    tools.mkdir()
    for tool in ("dirname", "mkdir", "cat", "cp", "cmp", "grep"):
        (tools / tool).symlink_to(shutil.which(tool))
    for tool, script in {"id": "echo 1000", "dpkg-query": "false", "apt-get": "false",
                         "npm": "mkdir node_modules"}.items():
        (tools / tool).write_text(f"#!/bin/sh\n{script}\n")
        (tools / tool).chmod(0o755)
    result = run(source / "configure", "--install-deps", env={"PATH": tools}, status=2)
    assert "needs root or sudo" in result.stderr and "without --install-deps" in result.stderr
    assert (source / "viewer/node_modules/.installed").read_text() == "pinned"


def test_threads_in_mpi_are_clean_under_thread_sanitizer(tmp_path):
    mpi = mpi_named("openmpi")
    configure(tmp_path, f"--with-mpi={mpi.config('CC')}", "--without-fortran",
              "CFLAGS=-O1 -g -fsanitize=thread")
    archive = tmp_path / "lib/libprofmpi-openmpi.a"
    run("make", "-j2", f"BUILD={tmp_path}", archive, cwd=SOURCE, timeout=300)
    program = mpi.compile("mpi/job.c", "-fsanitize=thread", archive)
    # MPI itself is not instrumented, so what it does cannot be judged.
    options = "ignore_noninstrumented_modules=1 ignore_interceptors_accesses=1 detect_deadlocks=0"
    result = mpi.run(1, "setarch", os.uname().machine, "-R", program, "threads", cwd=tmp_path,
                     env={"TSAN_OPTIONS": options})
    assert "ThreadSanitizer" not in result.stderr
    assert only(table("mpi", tmp_path), name="MPI_Irecv")["bytes_recv"] == 32000
