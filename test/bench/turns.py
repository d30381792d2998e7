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
# A turn costs a profiled job more, as its threads wake; so long jobs take long turns.
SHORT_TURN_S, LONG_TURN_S = 0.02, 0.1
LAMMPS = ["lmp", "-in", "in.lj", "-log", "none"]
HELD = ["sh", "-c", 'echo $$ >>ranks; kill -STOP $$; exec "$@"', "sh"]


def lammps_inputs(steps=2000, cells=10):
    """There are four atoms in each of `cells` cubed."""
    text = (APPS / "in.lj").read_text().replace("run 500", f"run {steps}")
    return [("in.lj", text.replace(" 0 10" * 3, f" 0 {cells}" * 3))]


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

    def take_turn(self, seconds):
        start = time.perf_counter()
        self.send(signal.SIGCONT)
        while self.ranks and (left := start + seconds - time.perf_counter()) > 0:
            for rank in select.select(self.ranks, [], [], left)[0]:
                self.ranks.remove(rank)
                os.close(rank)
        self.send(signal.SIGSTOP)
        self.seconds += time.perf_counter() - start


def seconds_of(mpi, commands, inputs, turn_s):
    with scratch() as folder:
        jobs = [Job(mpi, command, Path(folder, str(index)), inputs)
                for index, command in enumerate(commands)]
        while running := [job for job in jobs if job.ranks]:
            for job in running:
                job.take_turn(turn_s)
        assert [job.launcher.wait() for job in jobs] == [0] * len(jobs)
    return [job.seconds for job in jobs]


def report_slowdowns(mpi, command, inputs, tools, rounds, turn_s):
    """Each tool is a title, what goes before the command, and a target."""
    commands = [command, *([*prefix, *command] for _, prefix, _ in tools)]
    results = []
    for each in range(rounds):
        order = -1 if each % 2 else 1
        results.append(seconds_of(mpi, commands[::order], inputs, turn_s)[::order])
    seconds = statistics.median(result[0] for result in results)
    for index, (what, _, target) in enumerate(tools, 1):
        percent, error = median_with_error([100 * (result[index] / result[0] - 1)
                                            for result in results])
        report(f"{what}: {seconds:.1f} s", f"{percent:+5.1f} +- {error:.1f} %", target)


def report_lammps(flags, target, others=()):
    """Returns LAMMPS's MPI, or None if it cannot run."""
    mpi = next((mpi for mpi in MPIS if mpi.name == "openmpi"), None)
    if not mpi or not shutil.which("lmp"):
        return report("LAMMPS or Open MPI is not installed", "")
    what = " ".join(["LAMMPS", *flags])
    report_slowdowns(mpi, LAMMPS, lammps_inputs(8000),
                     [(what, [PROFRUN, *flags], target), *others], 5, LONG_TURN_S)
    results = paired(mpi, LAMMPS, 15, lammps_inputs(0), flags)
    added, error = median_with_error([1e3 * (ours[0] - bare[0]) for bare, ours in results])
    report("  of which start and end", f"{added:5.0f} +- {error:.0f} ms")
    return mpi
