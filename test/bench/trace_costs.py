"""What tracing costs, beside uftrace and EZTrace."""
import re
import shutil
import statistics
from pathlib import Path

from harness import APPS, median_with_error, paired, report, scratch
from loops import micro_program, report_micro
from support.build import PROFRUN
from support.commands import run, table
from support.mpi import MPIS, PROFMPI

MEAN = ["env", "BENCH_MEAN=1"]
TRACED = [PROFRUN, "--trace"]


def report_size(what, mpi, command, target, inputs=()):
    """Only entries and exits count as events, though the bytes include those of messages."""
    with scratch() as folder:
        for name, text in inputs:
            (Path(folder) / name).write_text(text)
        run(*command, cwd=folder, env=mpi.environment)
        size = sum(path.stat().st_size for path in Path(folder).glob("*.prof/host-*"))
        events = 2 * sum(row["calls"] for row in table("flat", folder))
    report(what, f"{size / events:5.2f} B an event", target)


def trace_pairs():
    mpi = MPIS[0]
    program = micro_program(mpi, *PROFMPI)
    report_micro("start and stop, written", mpi, [*MEAN, *TRACED, program, "pair"], "2 F")
    report_size("  their size", mpi, [*MEAN, *TRACED, program, "pair"], "4 B")
    for flag in ("--trace-exclude=work", "--trace-min-duration=1ms"):
        report_micro(f"  with {flag}", mpi, [*MEAN, *TRACED, flag, program, "pair"])
    if shutil.which("uftrace"):
        report_micro("uftrace, one function", mpi,
                     [*MEAN, "uftrace", "record", "--no-libcall", "--no-event",
                      micro_program(mpi, "-pg", "-DPROF_DISABLE"), "function"])
    launch = [*MEAN, mpi.config("EXEC"), "-n", 1]
    program = micro_program(mpi, "-DPROF_DISABLE")
    for case, what in [("send", "MPI_Send"), ("round_trip", "Irecv, Isend, Waitall")]:
        report_micro(f"{mpi.name}: {what}", mpi, [*launch, *TRACED, program, case])
        if shutil.which("eztrace") and re.search(rf"^\s*{mpi.name}\b", run("eztrace_avail").stdout,
                                                 re.MULTILINE):
            report_micro("  EZTrace", mpi, [*launch, "eztrace", "-t", mpi.name, program, case])


def trace_of_lammps():
    mpi = next((mpi for mpi in MPIS if mpi.name == "openmpi"), None)
    if not mpi or not shutil.which("lmp"):
        return report("LAMMPS or Open MPI is not installed", "")
    command = ["lmp", "-in", "in.lj", "-log", "none"]
    inputs = [("in.lj", (APPS / "in.lj").read_text().replace("run 500", "run 2000"))]
    results = paired(mpi, command, 15, inputs, ["--trace"])
    percent, error = median_with_error([100 * (ours[0] / bare[0] - 1) for bare, ours in results])
    seconds = statistics.median(bare[0] for bare, _ in results)
    report(f"LAMMPS: {seconds:.1f} s", f"{percent:+5.1f} +- {error:.1f} %", "2 %")
    report_size("  its trace", mpi, [mpi.config("EXEC"), "-n", 2, *TRACED, *command], "8 B", inputs)


SECTIONS = [trace_pairs, trace_of_lammps]
