"""What the sections of `make bench` have in common."""
import statistics
import tempfile
import time
from pathlib import Path

from support.build import PROFRUN, SOURCE
from support.commands import run, table

APPS = SOURCE / "test/apps"


def report(what, figure, target=""):
    print(f"  {what:<58}{figure:<28}{target}".rstrip(), flush=True)


def scratch():
    return tempfile.TemporaryDirectory(prefix="profmpi-bench-")


def timed(mpi, command, inputs=()):
    """Wall time, output and rank 0's number of calls, on two ranks."""
    with scratch() as folder:
        for name, text in inputs:
            (Path(folder) / name).write_text(text)
        start = time.perf_counter()
        output = run(mpi.config("EXEC"), "-n", 2, *command, cwd=folder, env=mpi.environment).stdout
        seconds = time.perf_counter() - start
        output += "".join(path.read_text() for path in Path(folder).glob("hpccoutf.txt"))
        count = sum(row["calls"] for row in table("mpi", folder, 0)) if PROFRUN in command else 0
    return seconds, output, count


def paired(mpi, command, pairs, inputs=(), flags=()):
    """Runs without and with profrun, taking turns to go first."""
    results = []
    for pair in range(pairs):
        order = [[], [PROFRUN, *flags]][::-1 if pair % 2 else 1]
        done = {bool(prefix): timed(mpi, [*prefix, *command], inputs) for prefix in order}
        results.append((done[False], done[True]))
    return results


def median_with_error(values):
    """The standard error of the median, from the quartiles."""
    low, middle, high = statistics.quantiles(values)
    return middle, 0.93 * (high - low) / len(values) ** 0.5
