"""Runs the commands of each page in order, in a folder that has the files that they name."""
import contextlib
import gzip
import os
import re
import shutil
import subprocess

import pytest

from support.build import BUILD, LIB, SOURCE
from support.commands import environment_with, pprof, run, table
from support.jobs import started
from support.manual import PAGES, commands_in
from support.mpi import PROFMPI, first_mpi, runs_in

# What the pages assume of a cluster and of a long run, and what stands in for it here.
STAND_INS = [
    (r"-n (\d\d+|[5-9])\b(?= +(prof|pprof|\./))", "-n 3"),
    (r"\bib0\b", "lo"),
    (r"PAPI_TOT_INS,PAPI_TOT_CYC,?(cpu_time)?|PAPI_TOT_\w+", "cpu_time"),
    (r"--from [\d.]+", "--from 0.01"),
    (r"--to [\d.]+", "--to 0.1"),
    (r"^pprof watch$", "pprof watch --once --interval 0.1"),
    (r"^pprof view\b(?!.*--no-browser)", "pprof view --no-browser"),
    (r"--port \d+", ""),
    (r"\bPREFIX\b", "BUILD"),
]
OTHER_TOOLS = ["paraprof", "kcachegrind", "flamegraph.pl", "wxparaver"]


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    mpi, tools = first_mpi(), tmp_path_factory.mktemp("tools")
    for name, key in [("mpiexec", "EXEC"), ("mpicc", "CC")]:
        script(tools / name, f'exec {shutil.which(mpi.config(key))} "$@"')
    for name in OTHER_TOOLS:
        script(tools / name, "cat >/dev/null")
    return mpi.polite_environment({
        "PATH": f"{tools}:{BUILD}/bin:{os.environ['PATH']}", "BUILD": BUILD,
        "CPATH": BUILD / "include", "LIBRARY_PATH": LIB, "LD_RUN_PATH": LIB})


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    mpi, folder = first_mpi(), tmp_path_factory.mktemp("workspace")
    for source in [SOURCE / "test/docs/app.c", SOURCE / "share/examples/flood.c"]:
        shutil.copy(source, folder)
    shutil.copy(mpi.compile("docs/app.c", "-O2", *PROFMPI), folder)
    (folder / "app.py").write_text("import prof\n")
    for ranks, size in [(r, n) for r in (1, 2, 3) for n in (500, 1000, 2000)]:
        mpi.profrun(ranks, "--heap", "-o", "study", "--param", f"n={size}", "./app", cwd=folder,
                    env={"APP_SIZE": size})
    mpi.profrun(4, "--heap", "--sample=5000", "--counters", "cpu_time", "--functions", "./app",
                cwd=folder)
    [newest] = runs_in(folder)
    shutil.copytree(newest, folder / "RUN")
    for name in ("run", "old", "new", "."):
        for copy in ("first", "second"):
            shutil.copytree(newest, folder / name / f"{copy}.prof")
    shutil.copytree(folder / "study", folder / "runs")
    for form, path in [("tau", "old-run"), ("otf2", "scorep-run"), ("paraver", "outside.prv")]:
        pprof("export", "--to", form, "-o", path, newest, cwd=folder)
    for profile in (folder / "old-run").rglob("profile.*"):
        shutil.copy(profile, folder / "run" / profile.name.replace("profile", "dump"))
    (folder / "app.prv.gz").write_bytes(gzip.compress((folder / "outside.prv").read_bytes()))
    return folder


def add_java_program(folder):
    if not (LIB / "profmpi/libprof-java.so").exists():
        pytest.skip("configure found no JDK")
    (folder / "Solver.java").write_text(
        "package demo; public class Solver { public static void main(String[] words) {} }")
    run("javac", "-d", ".", "Solver.java", cwd=folder)
    run("jar", "cfe", "app.jar", "demo.Solver", "demo", cwd=folder)
    script(folder / "start-app.sh", "java -jar app.jar")


def serve(command, folder, environment):
    with subprocess.Popen(["sh", "-c", f"exec {command}"], cwd=folder, text=True,
                          env=environment_with(environment), stdout=subprocess.PIPE) as server:
        address = server.stdout.readline()
        server.terminate()
    assert address.startswith("http://"), command


def follow(page, folder, environment):
    """What each command printed."""
    printed = {}
    for written in commands_in(page):
        command = written
        for pattern, stand_in in STAND_INS:
            command = re.sub(pattern, stand_in, command)
        if "pprof view" in command:
            serve(command, folder, environment)
        else:
            printed[written] = run("sh", "-c", command, cwd=folder, env=environment).stdout
    return printed


@pytest.mark.parametrize("page", [page for page in PAGES if commands_in(page)
                                  and page.name != "tutorial.md"], ids=lambda page: page.name)
def test_the_commands_work(page, workspace, environment, tmp_path):
    folder = shutil.copytree(workspace, tmp_path / "work")
    with contextlib.ExitStack() as jobs:
        if page.name == "live.md":
            jobs.enter_context(started("mpiexec", "-n", 2, "profrun", "--trace", "./app", ready=2,
                                       cwd=folder, env={**environment, "APP_STAYS": 1}))
        if page.name == "java.md":
            add_java_program(folder)
        if page.name == "compiling.md" and not (LIB / "profmpi/rewrite").exists():
            pytest.skip("configure found no libclang")
        follow(page, folder, environment)


def test_the_tutorial_finds_and_mends_the_imbalance(environment, tmp_path):
    printed = follow(SOURCE / "docs/tutorial.md", tmp_path, environment)
    assert printed["pprof advise before"].startswith("1. Load imbalance: render")
    assert len({text for command, text in printed.items() if "mpiexec" in command}) == 1

    # In CPU time, which a busy machine does not change.
    def balance(name):
        run("mpiexec", "-n", 2, "profrun", "--counters", "cpu_time", "-o", name, "./mandelbrot",
            cwd=tmp_path, env=environment)
        work = [row["excl_cpu_time"] for row in table("flat", tmp_path / name)
                if row["name"] == "render"]
        return min(work) / max(work)

    assert balance("mended") > 0.6
