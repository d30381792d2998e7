"""pprof under mpiexec, and wherever else a launcher's variables reach it."""
import re
import shutil

import pytest

from support.build import LIB, PPROF
from support.commands import pprof, run
from support.generated import generate
from support.mpi import MPIS, each_mpi


def own_lines(result):
    return [line for line in result.stderr.splitlines() if line.startswith("pprof:")]


def blocks_done(result):
    return [int(count) for count in re.findall(r"process \d+ did (\d+) block", result.stderr)]


@each_mpi
@pytest.mark.parametrize("words", [
    "", "summary --format csv --strict", "flat --format json", "callpath", "mpi --sites --total",
    "comm --by host", "export --to callgrind", "--sort nothing", "--nonsense"])
def test_output_and_status_are_those_of_a_plain_run(mpi, uneven, words):
    plain = pprof(*words.split(), uneven, status=None)
    shared = mpi.run(3, PPROF, *words.split(), uneven, status=plain.returncode)
    assert (shared.stdout, own_lines(shared)) == (plain.stdout, own_lines(plain))


@each_mpi
def test_every_process_takes_a_share(mpi, tmp_path):
    """One command reads both kinds of run, behind a program that only wraps it."""
    for kind in "native", "tau":
        generate(tmp_path / kind, 200, 30, kind)
    command = "summary", tmp_path / "native", tmp_path / "tau", "--verbose", "-j2"
    shared = mpi.run(3, "timeout", "100", PPROF, *command)
    assert shared.stdout == pprof(*command).stdout
    assert sum(blocks_done(shared)) == 100 and min(blocks_done(shared)) >= 8


@each_mpi
def test_processes_that_cannot_see_the_run(mpi, uneven, tmp_path):
    command = PPROF, "summary", uneven.name, "--verbose"
    shared = mpi.launch("-n", 1, "-wdir", uneven.parent, *command, ":",
                        "-n", 2, "-wdir", tmp_path, *command)
    assert shared.stdout == run(*command, cwd=uneven.parent).stdout
    assert blocks_done(shared) == [10, 0, 0]


@each_mpi
def test_processes_with_commands_of_their_own(mpi, uneven, tmp_path):
    command = PPROF, "export", "--to", "folded", uneven, "-o"
    mpi.launch("-n", 1, *command, tmp_path / "a", ":", "-n", 1, *command, tmp_path / "b")
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text() == run(*command, "-").stdout


@each_mpi
def test_a_script_that_calls_it_twice_or_on_one_rank(mpi, uneven):
    plain = pprof("efficiency", uneven).stdout
    script = '"$@"; if [ "$PMI_RANK$OMPI_COMM_WORLD_RANK" = 0 ]; then "$@"; fi; true'
    result = mpi.run(2, "sh", "-c", script.replace('"$@"', f"{PPROF} efficiency {uneven}"))
    assert result.stdout == 2 * plain
    assert result.stderr.count("process 1 of a parallel job leaves this to process 0") == 1


@each_mpi
@pytest.mark.parametrize("fault", ["missing", "of another MPI"])
def test_a_plug_in_that_cannot_work(mpi, uneven, tmp_path, fault):
    for folder in "bin", "lib/profmpi":
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(PPROF, tmp_path / "bin")
    if fault != "missing":
        others = [other for other in MPIS if other.is_open_mpi != mpi.is_open_mpi]
        if not others:
            pytest.skip("configure found only one kind of MPI")
        shutil.copy(LIB / f"profmpi/pprof-{others[0].name}.so",
                    tmp_path / f"lib/profmpi/pprof-{mpi.name}.so")
    result = mpi.run(3, tmp_path / "bin/pprof", "summary", uneven)
    assert result.stdout == pprof("summary", uneven).stdout
    assert result.stderr.count("the first of 3 processes worked alone") == 1


@pytest.mark.parametrize("rank, size", [
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"), ("SLURM_PROCID", "SLURM_NTASKS"),
    ("PMI_RANK", "PMI_SIZE"), ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE")])
def test_variables_without_a_launcher_to_talk_to(uneven, rank, size):
    def output(number, *options):
        return pprof("summary", uneven, *options, env={rank: number, size: 4}, timeout=20).stdout

    plain = pprof("summary", uneven).stdout
    assert [output(0), output(3), output(3, "--alone")] == [plain, "", plain]


def test_it_links_no_mpi():
    assert "mpi" not in run("ldd", PPROF).stdout
