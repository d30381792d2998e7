"""What automatic timers cost, beside uftrace."""
import shutil

from loops import micro_program, report_micro
from support.build import LIB, PROFRUN
from support.mpi import MPIS, compile_serial
from turns import report_lammps

ALWAYS = [PROFRUN, "--no-throttle"]
PATCHED = "--functions=traced_function"
UFTRACE = ["uftrace", "record", "--no-libcall", "--no-event"]


def program_with(mpi, *flags):
    """micro.c, with one of its two empty functions compiled in another way."""
    functions = [compile_serial("bench/function.c", "-c", f"-DNAME={name}_function", *extra)
                 for name, extra in [("traced", flags), ("untraced", [])]]
    return mpi.compile("bench/micro.c", "-O2", "-w", "-DPROF_DISABLE", *functions)


def function_calls():
    mpi = MPIS[0]
    hooked, plain = program_with(mpi, "-finstrument-functions"), program_with(mpi)
    report_micro("a hooked call", mpi, [*ALWAYS, hooked, "function"], "2 F")
    report_micro("  once it is throttled", mpi, [PROFRUN, hooked, "function"])
    if (LIB / "profmpi/libprof-patch.so").exists():
        report_micro("a patched call", mpi, [*ALWAYS, PATCHED, plain, "function"], "2 F")
        report_micro("  traced as well", mpi,
                     ["env", "BENCH_MEAN=1", *ALWAYS, "--trace", PATCHED, plain, "function"])
        report_micro("  once it is throttled", mpi, [PROFRUN, PATCHED, plain, "function"])
    if shutil.which("uftrace"):
        report_micro("uftrace, hooked", mpi, [*UFTRACE, hooked, "function"])
        report_micro("uftrace, -pg", mpi,
                     [*UFTRACE, micro_program(mpi, "-pg", "-DPROF_DISABLE"), "function"])
        roomy = program_with(mpi, "-fpatchable-function-entry=5")
        report_micro("uftrace, patched", mpi,
                     [*UFTRACE, "-P", "^traced_function", roomy, "function"])


def patched_lammps():
    report_lammps(["--functions=liblammps"], "5 %")


SECTIONS = [function_calls, patched_lammps]
