"""What tracing costs, beside uftrace and EZTrace."""
import re
import shutil
from pathlib import Path

from harness import report, scratch
from loops import micro_program, report_micro
from support.build import PROFRUN
from support.commands import run, table
from support.mpi import MPIS, PROFMPI
from turns import LAMMPS, lammps_inputs, report_lammps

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
    if mpi := report_lammps(["--trace"], "2 %"):
        report_size("  its trace", mpi, [mpi.config("EXEC"), "-n", 2, *TRACED, *LAMMPS], "8 B",
                    lammps_inputs())


SECTIONS = [trace_pairs, trace_of_lammps]
