"""The heap profile, beside heaptrack."""
import re
import shutil
import statistics
import time
from pathlib import Path

from harness import report, scratch
from support.build import PPROF, PROFRUN
from support.commands import only, run, table
from support.mpi import compile_serial
from turns import lammps_inputs, report_lammps

PAIRS = 2000000
RUNS = 5
OURS = [PROFRUN, "--heap"]


def measure(command, **options):
    """Wall time, and the size of all that it leaves behind."""
    with scratch() as folder:
        start = time.perf_counter()
        result = run(*command, cwd=folder, **options)
        seconds = time.perf_counter() - start
        return seconds, sum(path.stat().st_size for path in Path(folder).rglob("*.*")
                            if path.is_file()), result.stdout


def loop_seconds(tool, pattern):
    """Inside the program, so that the start and end of neither tool count."""
    _, size, output = measure([*tool, compile_serial("bench/heap_pairs.c"), pattern, PAIRS])
    return float(re.search(r"result (\S+)", output)[1]), size


def heap_pairs():
    if not shutil.which("heaptrack"):
        return report("heaptrack is not installed", "")
    for pattern, what in [("with_same", "one size"),
                          ("with_few_live", "random sizes, 1,000 live"),
                          ("with_many_live", "random sizes, 1,000,000 live"),
                          ("with_two_threads", "one size on two threads")]:
        rounds = [[loop_seconds(tool, pattern) for tool in ([], OURS, ["heaptrack"])]
                  for _ in range(RUNS)]
        ours, peer = (statistics.median(1e9 * (each[tool][0] - each[0][0]) / PAIRS
                                        for each in rounds) for tool in (1, 2))
        size, peer_size = (statistics.median(each[tool][1] for each in rounds) for tool in (1, 2))
        report(f"malloc and free, {what}", f"{ours / peer:5.2f} ({ours:.0f} of {peer:.0f} ns)",
               "0.33 of heaptrack")
        report("  the file", f"{size / peer_size:5.2f} ({size:,} B)", "1 of heaptrack")


def heap_analysis():
    program = compile_serial("bench/heap_pairs.c")
    for pattern, pairs in [("with_few_live", PAIRS), ("with_few_live", 10 * PAIRS),
                           ("with_many_live", 2 * PAIRS), ("with_two_threads", 5 * PAIRS)]:
        with scratch() as folder:
            run(*OURS, program, pattern, pairs, cwd=folder)
            events = 2 * only(table("heap", folder))["allocs"]
            command = [PPROF, "heap", "--by", "site", folder]
            seconds = statistics.median(measure(command)[0] for _ in range(3))
            memory = f", {int(run('time', '-f', '%M', *command).stderr.split()[-1]) >> 10} MiB" \
                if shutil.which("time") else ""
        report(f"--by site, {events:,} events, {pattern[5:].replace('_', ' ')}",
               f"{events / seconds / 1e6:5.0f} M a second{memory}", "10 M")


def heap_of_lammps():
    mpi = report_lammps(["--heap"], "3 %")
    if not mpi or not shutil.which("heaptrack"):
        return
    with scratch() as folder:
        [(name, text)] = lammps_inputs()
        problem = Path(folder, name)
        problem.write_text(text)
        bare, ours, peer = (measure([mpi.config("EXEC"), "-n", 2, *tool, "lmp", "-in", problem,
                                     "-log", "none"], env=mpi.environment)
                            for tool in ([], OURS, ["heaptrack"]))
    report("  under heaptrack, once", f"{100 * (peer[0] / bare[0] - 1):+5.0f} %")
    report("  the file", f"{ours[1] / peer[1]:5.2f} ({ours[1]:,} B)", "1 of heaptrack")


SECTIONS = [heap_pairs, heap_analysis, heap_of_lammps]
