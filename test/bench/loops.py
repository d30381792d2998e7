"""Builds and runs the loops of micro.c."""
import re
import statistics

from harness import report, scratch
from support.commands import run
from support.mpi import compile_serial

RUNS = 7


def micro_program(mpi, *flags):
    functions = [compile_serial("bench/function.c", "-c", f"-DNAME={name}_function", *extra)
                 for name, extra in [("traced", ["-pg"] * ("-pg" in flags)), ("untraced", [])]]
    return mpi.compile("bench/micro.c", "-O2", "-w", *functions,
                       *(flag for flag in flags if flag != "-pg"))


def micro(mpi, *command):
    """The medians of nanoseconds and of F over several runs."""
    results = []
    for _ in range(RUNS):
        with scratch() as folder:
            output = run(*command, cwd=folder, env=mpi.environment).stdout
        results.append([float(word) for word in re.search(r"result (\S+) (\S+)", output).groups()])
    return (statistics.median(added for added, _ in results),
            statistics.median(added / floor for added, floor in results))


def report_micro(what, mpi, command, target=""):
    nanoseconds, floors = micro(mpi, *command)
    report(what, f"{floors:5.2f} F {nanoseconds:7.1f} ns", target)
    return nanoseconds / floors
