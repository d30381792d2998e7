"""Sampling, beside perf."""
import shutil
import statistics
from pathlib import Path

from harness import report, scratch
from loops import micro_program, report_micro
from support.build import PROFRUN, SOURCE
from support.commands import run
from support.mpi import MPIS, PROFMPI, compile_serial
from turns import LAMMPS, LONG_TURN_S, lammps_inputs, report_lammps, report_slowdowns

HZ = 100
SECONDS = 1


def interrupted(tool):
    """The share of the time that is lost, and the size of what is left behind."""
    with scratch() as folder:
        share = float(run(*tool, compile_serial("bench/sample_work.c"), SECONDS, cwd=folder).stdout)
        return share, sum(path.stat().st_size for path in Path(folder).rglob("*.*")
                          if path.is_file())


def sample_interruptions(rounds=5):
    tools = {"--sample": [PROFRUN, f"--sample={HZ}"]}
    if shutil.which("perf"):
        tools["perf record --call-graph dwarf"] = [
            "perf", "record", "-q", "-N", "-o", "perf.data", "-F", HZ, "--call-graph",
            "dwarf"]
    results = [[interrupted(tool) for tool in ([], *tools.values())] for _ in range(rounds)]
    for index, name in enumerate(tools, 1):
        share = statistics.median(each[index][0] - each[0][0] for each in results)
        size = statistics.median(each[index][1] for each in results)
        report(f"{name}: time lost at {HZ} Hz",
               f"{100 * share:5.2f} % ({1e6 * share / HZ:.1f} us each)",
               "1 %" if index == 1 else "")
        report("  all that it wrote, for each sample", f"{size / SECONDS / HZ:5.0f} B")
    report_micro("start and stop under --sample", MPIS[0],
                 [PROFRUN, "--sample", micro_program(MPIS[0], *PROFMPI), "pair"])


def samples_of_lammps():
    bare = compile_serial("bench/bare_samples.c", "-D_GNU_SOURCE", "-shared", "-fPIC",
                          SOURCE / "lib/base/perf_file.c", SOURCE / "lib/base/clock.c",
                          SOURCE / "lib/base/files.c")
    floor = ("  interrupted alike, with nothing recorded", ["env", f"LD_PRELOAD={bare}"], "")
    untraced = ("  with --no-sample-trace", [PROFRUN, "--sample", "--no-sample-trace"], "")
    if mpi := report_lammps(["--sample"], "1 %", [untraced, floor]):
        report_slowdowns(mpi, LAMMPS, lammps_inputs(2000, cells=20),
                         [("LAMMPS --sample, 32,000 atoms", [PROFRUN, "--sample"], "1 %"), floor],
                         5, LONG_TURN_S)


SECTIONS = [sample_interruptions, samples_of_lammps]
