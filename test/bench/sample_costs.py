"""Sampling, beside perf."""
import re
import shutil
import statistics
from pathlib import Path

from harness import APPS, median_with_error, paired, report, scratch
from loops import micro_program, report_micro
from support.build import PROFRUN
from support.commands import run
from support.mpi import MPIS, PROFMPI, compile_serial

DEFAULT_HZ = 100
SECONDS = 1


def interrupted(tool):
    """The share of the time that is lost, and the size of what is left behind."""
    with scratch() as folder:
        share = float(run(*tool, compile_serial("bench/sample_work.c"), SECONDS, cwd=folder).stdout)
        return share, sum(path.stat().st_size for path in Path(folder).rglob("*.*")
                          if path.is_file())


def sample_interruptions(rounds=5):
    tools = {"--sample": [PROFRUN, "--sample"]}
    if shutil.which("perf"):
        tools["perf record --call-graph dwarf"] = [
            "perf", "record", "-q", "-N", "-o", "perf.data", "-F", DEFAULT_HZ, "--call-graph",
            "dwarf"]
    results = [[interrupted(tool) for tool in ([], *tools.values())] for _ in range(rounds)]
    for index, name in enumerate(tools, 1):
        share = statistics.median(each[index][0] - each[0][0] for each in results)
        size = statistics.median(each[index][1] for each in results)
        report(f"{name}: time lost at {DEFAULT_HZ} Hz",
               f"{100 * share:5.2f} % ({1e6 * share / DEFAULT_HZ:.1f} us each)",
               "1 %" if index == 1 else "")
        report("  all that it wrote, for each sample", f"{size / SECONDS / DEFAULT_HZ:5.0f} B")
    report_micro("start and stop under --sample", MPIS[0],
                 [PROFRUN, "--sample", micro_program(MPIS[0], *PROFMPI), "pair"])


def samples_of_lammps(pairs=15):
    mpi = next((mpi for mpi in MPIS if mpi.name == "openmpi"), None)
    if not mpi or not shutil.which("lmp"):
        return report("LAMMPS or Open MPI is not installed", "")
    inputs = [("in.lj", (APPS / "in.lj").read_text().replace("run 500", "run 2000"))]
    results = paired(mpi, ["lmp", "-in", "in.lj", "-log", "none"], pairs, inputs, ["--sample"])

    def loop_seconds(result):
        return float(re.search(r"Loop time of (\S+)", result[1])[1])
    for what, seconds, target in (("its time steps", loop_seconds, "1 %"),
                                  ("with start and end", lambda result: result[0], "")):
        percent, error = median_with_error([100 * (seconds(ours) / seconds(bare) - 1)
                                            for bare, ours in results])
        usual = statistics.median(seconds(bare) for bare, _ in results)
        report(f"LAMMPS under --sample, {what}: {usual:.1f} s",
               f"{percent:+5.1f} +- {error:.1f} %", target)


SECTIONS = [sample_interruptions, samples_of_lammps]
