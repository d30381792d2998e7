"""pprof on generated runs of many ranks."""
import os
import statistics
import subprocess
import time
from pathlib import Path

from harness import report, scratch
from support.build import PPROF
from support.commands import table
from support.generated import generate

TIMERS = 500
SUMMARIES = ["summary", "-s"]
OTHERS = ["nodes", "nodes --format csv", "nodes --by host", "info", "efficiency", "comm",
          "comm --format csv", "mpi", "mpi --sites --total", "io", "events", "groups",
          "flat -n 5", "flat --total", "callpath --total", "phases --total", "export --to folded"]


def measure(words, folder):
    """Seconds, and the most megabytes that were resident."""
    start = time.perf_counter()
    process = subprocess.Popen([PPROF, *words.split(), folder], stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, f"pprof {words} failed"
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def show(what, words, folder, repeats, target=""):
    seconds, megabytes = zip(*(measure(words, folder) for _ in range(repeats)))
    report(f"pprof {words}, {what}",
           f"{statistics.median(seconds):5.2f} s {max(megabytes):4.0f} MB", target)


def checked_run(folder, ranks, kind="native"):
    """Checking the sums also brings the files into the page cache."""
    path = Path(folder) / "generated"
    totals = generate(path, ranks, TIMERS, kind)
    os.sync()
    rows = table("summary", path)
    assert len(rows) == TIMERS and all(abs(row["total_s"] / totals[row["name"]] - 1) < 1e-9
                                       for row in rows)
    return path


def scale():
    for ranks, kind, repeats, target in ((4096, "native", 11, "0.25 s"), (4096, "tau", 7, "0.8 s"),
                                         (100000, "native", 3, "5 s, 256 MB")):
        with scratch() as folder:
            path = checked_run(folder, ranks, kind)
            what = f"{ranks:,} ranks, {TIMERS} timers" + (", TAU's" if kind == "tau" else "")
            for words in SUMMARIES:
                show(what, words, path, repeats, target)
            show(what, "summary -j1", path, repeats)


def scale_reports():
    with scratch() as folder:
        path = checked_run(folder, 100000)
        for words in OTHERS:
            show("100,000 ranks", words, path, 1)


SECTIONS = [scale, scale_reports]
