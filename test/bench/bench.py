"""`make bench`: what profmpi costs, beside uftrace and EZTrace. Arguments choose sections."""
import glob
import re
import shutil
import sys
import time
from operator import truediv
from pathlib import Path

import comparisons
import function_costs
import heap_costs
import java_costs
import prediction
import sample_costs
import scale
import trace_costs
import trace_waits
import trace_windows
import viewer
from harness import APPS, median_with_error, paired, report, scratch, timed
from loops import micro, micro_program, report_micro
from support.build import PROFRUN, SOURCE
from support.commands import run
from support.mpi import MPIS, PROFMPI
from turns import LAMMPS, SHORT_TURN_S, lammps_inputs, report_lammps, report_slowdowns


def timers():
    mpi = MPIS[0]
    program = micro_program(mpi, *PROFMPI)
    for case, what, target in [
            ("pair", "start and stop", "1.25 F"),
            ("scope", "a scope", "as start and stop"),
            ("two_threads", "start and stop beside another busy thread", "10 % more"),
            ("group_off", "start and stop in a group that is off", "0.2 F"),
            ("siblings", "1,000 siblings, from one loop", "1.25 F"),
            ("siblings_unrolled", "1,000 siblings, each on its own line", "1.25 F"),
            ("siblings_shuffled", "1,000 siblings in random order", ""),
            ("run_time_name", "a name in a buffer", "2 F")]:
        floor = report_micro(what, mpi, [program, case], target)
    report_micro("start and stop with cpu_time", mpi,
                 [PROFRUN, "--counters", "cpu_time", program, "pair"])
    if shutil.which("uftrace"):
        report_micro("uftrace, one function", mpi,
                     ["uftrace", "record", "--no-libcall", "--no-event",
                      micro_program(mpi, "-pg", "-DPROF_DISABLE"), "function"])
    report("F", f"{floor:15.1f} ns")
    report("memory of a thread with 500 timers",
           f"{micro(mpi, program, 'thread_memory')[0] / 1024:5.0f} KiB", "256 KB")


def calls():
    for mpi in MPIS:
        launch = [mpi.config("EXEC"), "-n", 1]
        program = micro_program(mpi, "-DPROF_DISABLE")
        for case, what, target in [
                ("comm_rank", "MPI_Comm_rank", "1.5 F"),
                ("send_nowhere", "MPI_Send to MPI_PROC_NULL", "1.5 F"),
                ("send", "MPI_Send, with bytes and peer", "1.5 F"),
                ("varied_send", "the same with a new tag and length each time", ""),
                ("allreduce", "MPI_Allreduce, with bytes", "1.5 F"),
                ("poll", "MPI_Testany on 4 requests", "1.5 F"),
                ("round_trip", "Irecv, Isend, Waitall", "8 F"),
                ("round_among_many", "the same with 100,000 others outstanding", "8 F"),
                ("rounds_at_once", "100,000 of them in one Waitall, each", "8 F")]:
            report_micro(f"{mpi.name}: {what}", mpi, [*launch, PROFRUN, program, case], target)
        report_micro(f"{mpi.name}: MPI_Comm_rank with --stack-depth 8", mpi,
                     [*launch, PROFRUN, "--stack-depth", 8, program, "comm_rank"])
        if shutil.which("eztrace") and re.search(rf"^\s*{mpi.name}\b", run("eztrace_avail").stdout,
                                                 re.MULTILINE):
            for case, what in [("send", "MPI_Send"), ("round_trip", "Irecv, Isend, Waitall")]:
                report_micro(f"{mpi.name}: EZTrace, {what}", mpi,
                             [*launch, "eztrace", "-t", mpi.name, program, case])


def start_up():
    mpi = MPIS[0]
    results = paired(mpi, [micro_program(mpi, "-DPROF_DISABLE"), "start_and_end"], 60)
    added, error = median_with_error([1e3 * (ours[0] - bare[0]) for bare, ours in results])
    report(f"{mpi.name}: start-up and final write, 2 ranks", f"{added:5.1f} +- {error:.1f} ms",
           "20 ms")


def sampled_share(mpi, command, inputs):
    """Far less noisy than wall time, but blind to what we do to caches and the kernel."""
    with scratch() as folder:
        samples = Path(folder) / "perf.data"
        for name, text in inputs:
            (Path(folder) / name).write_text(text)
        run("perf", "record", "-F", 20000, "-o", samples, mpi.config("EXEC"), "-n", 2, PROFRUN,
            *command, cwd=folder, env=mpi.environment)
        shares = run("perf", "report", "-i", samples, "--sort", "dso", "--stdio").stdout
    return sum(map(float, re.findall(r"([\d.]+)% +libprof", shares)))


def report_share(mpi, command, inputs):
    if shutil.which("perf"):
        report("  samples of perf that fall in our libraries",
               f"{sampled_share(mpi, command, inputs):5.2f} %")


def polling(rounds=25):
    """RandomAccess does a fixed amount of work, and nearly all of the program's calls."""
    mpi = next((mpi for mpi in MPIS if mpi.name == "openmpi"), None)
    if not mpi or not shutil.which("hpcc"):
        return report("HPC Challenge or Open MPI is not installed", "")
    inputs = [("hpccinf.txt", (APPS / "hpccinf.txt").read_text())]
    floor = truediv(*micro(mpi, micro_program(mpi, *PROFMPI), "pair"))
    reads = mpi.compile("bench/bare_reads.c", "-O2", "-shared", "-fPIC")
    tools = [[], [PROFRUN], ["env", f"LD_PRELOAD={reads}"]]
    seconds, count = [[] for _ in tools], 0
    for turn in range(rounds * len(tools)):
        which = (turn + turn // len(tools)) % len(tools)
        _, output, counted = timed(mpi, [*tools[which], "hpcc"], inputs)
        count = counted or count
        seconds[which].append(
            sum(map(float, re.findall(r"^MPIRandomAccess(?:_LCG)?_time=(\S+)", output, re.M))))
    for what, times, target in [
            (f"HPC Challenge: {count:,} calls a rank, each", seconds[1], "1.5 F"),
            ("  with two reads of the counter and nothing else", seconds[2], "")]:
        added, error = median_with_error([1e9 * (ours - bare) / count / floor
                                          for bare, ours in zip(seconds[0], times)])
        report(what, f"{added:5.2f} +- {error:.2f} F", target)


def programs():
    named = {mpi.name: mpi for mpi in MPIS}
    xdlu = glob.glob("/usr/lib/*/scalapack/mpich-tests/xdlu")
    if xdlu and "mpich" in named:
        # The largest matrix that fits the program's fixed work space, many times over.
        sizes = " ".join(["600"] * 20)
        problem = re.sub(r"^600", sizes, (APPS / "LU.dat").read_text(), flags=re.MULTILINE)
        inputs = [("LU.dat", re.sub(r"^1(?= +problem)", "20", problem, flags=re.MULTILINE))]
        report_slowdowns(named["mpich"], xdlu, inputs, [("xdlu", [PROFRUN], "1 %")], 31,
                         SHORT_TURN_S)
        report_share(named["mpich"], xdlu, inputs)
    if report_lammps([], "1 %"):
        report_share(named["openmpi"], LAMMPS, lammps_inputs())


def build():
    with scratch() as folder:
        run(SOURCE / "configure", f"--build-dir={folder}")
        for what, goals, target in [
                (f"the libraries for {len(MPIS)} MPIs, profrun and pprof",
                 ["runtime", f"{folder}/bin/pprof"], "60 s"), ("all the rest", [], "")]:
            start = time.perf_counter()
            run("make", "-j2", f"BUILD={folder}", *goals, cwd=SOURCE, timeout=600)
            report(f"make -j2, {what}", f"{time.perf_counter() - start:5.1f} s", target)


SECTIONS = [timers, calls, start_up, programs, polling, *scale.SECTIONS, *heap_costs.SECTIONS,
            *sample_costs.SECTIONS,
            *trace_costs.SECTIONS, *trace_windows.SECTIONS, *trace_waits.SECTIONS,
            *viewer.SECTIONS,
            *function_costs.SECTIONS, *java_costs.SECTIONS, *prediction.SECTIONS,
            *comparisons.SECTIONS, build]

if __name__ == "__main__":
    if not MPIS:
        sys.exit("The benchmarks need MPI: run ./configure --install-deps=dev")
    report("", "measured", "target")
    for section in SECTIONS:
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(section.__name__, flush=True)
            section()
