"""Times a job with and without profrun at once, so that a busy host slows both alike.

The ranks of the two jobs are stopped and continued in turn, and each job is charged its own turns.
"""
import os
import select
import shutil
import signal
import statistics
import subprocess
import time
from pathlib import Path

from harness import APPS, median_with_error, paired, report, scratch
from support.build import PROFRUN
from support.commands import environment_with
from support.mpi import MPIS

RANKS = 2
TURN_S = 0.02
LAMMPS = ["lmp", "-in", "in.lj", "-log", "none"]
HELD = ["sh", "-c", 'echo $$ >>ranks; kill -STOP $$; exec "$@"', "sh"]


def lammps_inputs(steps=2000):
    return [("in.lj", (APPS / "in.lj").read_text().replace("run 500", f"run {steps}"))]


def is_stopped(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "T"


class Job:
    def __init__(self, mpi, command, folder, inputs):
        folder.mkdir()
        for name, text in [("ranks", ""), *inputs]:
            (folder / name).write_text(text)
        self.launcher = subprocess.Popen(
            [str(word) for word in (mpi.config("EXEC"), "-n", RANKS, *HELD, *command)], cwd=folder,
            env=environment_with(mpi.environment), stdout=subprocess.DEVNULL)
        pids = []
        while len(pids) < RANKS or not all(map(is_stopped, pids)):
            assert self.launcher.poll() is None, "the job did not start"
            time.sleep(0.01)
            pids = (folder / "ranks").read_text().split()
        self.ranks, self.seconds = [os.pidfd_open(int(pid)) for pid in pids], 0

    def send(self, number):
        for rank in self.ranks:
            try:
                signal.pidfd_send_signal(rank, number)
            except ProcessLookupError:
                pass

    def take_turn(self):
        start = time.perf_counter()
        self.send(signal.SIGCONT)
        while self.ranks and (left := start + TURN_S - time.perf_counter()) > 0:
            for rank in select.select(self.ranks, [], [], left)[0]:
                self.ranks.remove(rank)
                os.close(rank)
        self.send(signal.SIGSTOP)
        self.seconds += time.perf_counter() - start


def seconds_of(mpi, commands, inputs):
    with scratch() as folder:
        jobs = [Job(mpi, command, Path(folder, str(index)), inputs)
                for index, command in enumerate(commands)]
        while running := [job for job in jobs if job.ranks]:
            for job in running:
                job.take_turn()
        assert [job.launcher.wait() for job in jobs] == [0] * len(jobs)
    return [job.seconds for job in jobs]


def report_slowdown(what, mpi, command, inputs, flags, target, rounds):
    results = []
    for each in range(rounds):
        order = -1 if each % 2 else 1
        commands = [command, [PROFRUN, *flags, *command]]
        results.append(seconds_of(mpi, commands[::order], inputs)[::order])
    percent, error = median_with_error([100 * (ours / bare - 1) for bare, ours in results])
    seconds = statistics.median(bare for bare, _ in results)
    report(f"{what}: {seconds:.1f} s", f"{percent:+5.1f} +- {error:.1f} %", target)


def report_lammps(flags, target):
    """Returns LAMMPS's MPI, or None if it cannot run."""
    mpi = next((mpi for mpi in MPIS if mpi.name == "openmpi"), None)
    if not mpi or not shutil.which("lmp"):
        return report("LAMMPS or Open MPI is not installed", "")
    what = " ".join(["LAMMPS", *flags])
    report_slowdown(what, mpi, LAMMPS, lammps_inputs(8000), flags, target, 5)
    results = paired(mpi, LAMMPS, 15, lammps_inputs(0), flags)
    added, error = median_with_error([1e3 * (ours[0] - bare[0]) for bare, ours in results])
    report("  of which start and end", f"{added:5.0f} +- {error:.0f} ms")
    return mpi
