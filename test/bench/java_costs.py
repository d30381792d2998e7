"""What the Java agent adds to a call and to the JVM's start."""
import statistics
import time

from harness import report, scratch
from loops import micro, micro_program
from support.build import PROFRUN, has
from support.commands import run
from support.java import JAVA, class_path
from support.mpi import MPIS, PROFMPI

RUNS = 5


def median_of(measure, *command):
    with scratch() as folder:
        return statistics.median(measure(command, folder) for _ in range(RUNS))


def nanoseconds(command, folder):
    return float(run(*command, cwd=folder).stdout)


def milliseconds(command, folder):
    start = time.perf_counter()
    run(*command, cwd=folder)
    return 1e3 * (time.perf_counter() - start)


def java():
    if not has("JAVA"):
        report("Java", "this build lacks it")
        return
    pair, floors = micro(MPIS[0], micro_program(MPIS[0], *PROFMPI), "pair")
    calls = [JAVA, "-cp", class_path("bench/java"), "Calls"]
    bare = median_of(nanoseconds, *calls, "chosen")
    for what, flags, kind, target in [
            ("a timed method", ["--no-throttle"], "chosen", ""),
            ("a method that is not selected", [], "other", "0 F"),
            ("a method that has been switched off", [], "chosen", ""),
            ("Prof.start and Prof.stop", [], "manual", "")]:
        added = median_of(nanoseconds, PROFRUN, "--functions=chosen", *flags, *calls, kind) - bare
        report(f"Java: {what}", f"{added * floors / pair:5.2f} F {added:7.1f} ns", target)
    javac = [JAVA, "-m", "jdk.compiler/com.sun.tools.javac.Main", "--version"]
    bare = median_of(milliseconds, *javac)
    added = median_of(milliseconds, PROFRUN, "--functions", *javac) - bare
    report(f"Java: added to a JVM's {bare:.0f} ms from start to end", f"{added:5.0f} ms")


SECTIONS = [java]
