"""What automatic timers cost, beside uftrace."""
import shutil
import statistics

from harness import APPS, median_with_error, paired, report
from loops import micro_program, report_micro
from support.build import LIB, PROFRUN
from support.mpi import MPIS, compile_serial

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
    mpi = next((mpi for mpi in MPIS if mpi.name == "openmpi"), None)
    if not mpi or not shutil.which("lmp"):
        return report("LAMMPS or Open MPI is not installed", "")
    inputs = [("in.lj", (APPS / "in.lj").read_text().replace("run 500", "run 3000"))]
    results = paired(mpi, ["lmp", "-in", "in.lj", "-log", "none"], 9, inputs,
                     ["--functions=liblammps"])
    percent, error = median_with_error([100 * (ours[0] / bare[0] - 1) for bare, ours in results])
    seconds = statistics.median(bare[0] for bare, _ in results)
    report(f"LAMMPS with its library patched: {seconds:.1f} s", f"{percent:+5.1f} +- {error:.1f} %",
           "5 %")


SECTIONS = [function_calls, patched_lammps]
