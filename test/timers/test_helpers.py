"""What a measured program starts must not leave a run that hides the program's own."""
import shutil

import pytest

from support.build import BUILD, LIB, PROFRUN
from support.commands import only, run, table
from support.functions import calls_in, needs_patching
from support.mpi import first_mpi

HELPER = """#include <pthread.h>
static void *assist(void *unused) { return unused; }
int main(void)
{
    pthread_t thread;
    return pthread_create(&thread, 0, assist, 0) || pthread_join(thread, 0);
}
"""
PROGRAM = """#include <stdlib.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif
int solve(const char *command) { return system(command); }
int main(int count, char **words)
{
#ifdef WITH_MPI
    MPI_Init(0, 0);
    MPI_Finalize();
#endif
    return solve(words[1]) || (count > 2 && execv(words[2], words + 2));
}
"""


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    needs_patching()
    folder = tmp_path_factory.mktemp("programs")
    for name, text in {"helper": HELPER, "program": PROGRAM}.items():
        (folder / f"{name}.c").write_text(text)
        run("cc", "-pthread", f"{name}.c", "-o", name, cwd=folder)
    return folder


def runs_in(folder):
    return sorted(path.name.split(".")[0] for path in folder.glob("*.prof"))


@pytest.mark.parametrize("flags", [[], ["--sample", "--heap", "--threads", "--trace"]])
def test_a_helper_leaves_no_run(flags, programs, tmp_path):
    result = run(PROFRUN, "--functions", *flags, programs / "program", programs / "helper",
                 cwd=tmp_path)
    assert runs_in(tmp_path) == ["program"] and result.stderr == ""
    assert calls_in(tmp_path) == {"main": 1, "solve": 1}


def test_a_shell_from_any_folder_is_not_the_program(programs, tmp_path):
    shell = shutil.copy("/bin/bash", tmp_path)
    run(PROFRUN, "--functions", shell, "-c", f"{programs}/program {programs}/helper; true",
        cwd=tmp_path)
    assert runs_in(tmp_path) == ["program"]


def test_a_launcher_that_execs_the_program_keeps_it_measured(programs, tmp_path):
    run(PROFRUN, "--functions", programs / "program", "true", programs / "helper", cwd=tmp_path)
    assert calls_in(tmp_path) == {"main": 1, "assist": 1}


def test_what_an_mpi_program_execs_is_a_helper(programs, tmp_path):
    mpi = first_mpi()
    run(mpi.config("CC"), "-DWITH_MPI", programs / "program.c", "-o", "job", cwd=tmp_path)
    mpi.profrun(1, "--functions", "./job", "true", programs / "helper", cwd=tmp_path)
    assert runs_in(tmp_path) == ["job"]


def test_a_child_that_uses_the_api_has_its_own_run(programs, tmp_path):
    (tmp_path / "child.c").write_text(
        '#include <prof.h>\nint main(void) { PROF_START("mine"); PROF_STOP("mine"); }\n')
    run("cc", "child.c", f"-I{BUILD}/include", f"-L{LIB}", f"-Wl,-rpath,{LIB}", "-lprof", "-o",
        "child", cwd=tmp_path)
    run(PROFRUN, "--functions", programs / "program", "./child", cwd=tmp_path)
    assert runs_in(tmp_path) == ["child", "program"]
    assert only(table("flat", tmp_path), name="mine")["calls"] == 1
