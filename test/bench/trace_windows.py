"""Overviews and windows of a large trace."""
import os
import statistics
from pathlib import Path

from harness import report, scratch
from scale import measure
from support.commands import table
from support.large_trace import generate_trace

RANKS = 512
EVENTS = 150e6
WINDOW_EVENTS = 1e6
WINDOW_REPORTS = ["timeline", "summary", "flat", "callpath --total", "mpi --sites --total", "comm",
                  "efficiency", "-s"]


def show(what, results, target=""):
    seconds, megabytes = zip(*results)
    report(what, f"{statistics.median(seconds):5.3f} s, most {max(seconds):5.3f} "
                 f"{max(megabytes):3.0f} MB", target)


def first_opening(path):
    (path / "trace-index.pmpi").unlink()
    return measure("timeline", path)


def trace_windows():
    with scratch() as folder:
        path = Path(folder) / "generated"
        totals = generate_trace(path, RANKS, EVENTS)
        os.sync()
        sizes = [(path / name).stat().st_size for name in ("trace.pmpi", "trace-index.pmpi")]
        report(f"{totals['events']:,} events on {RANKS} ranks",
               f"{sizes[0] / 1e6:.0f} MB, index {sizes[1] / 1e6:.1f} MB")
        assert sum(row["bytes"] for row in table("comm", path, "--from", 0)) == totals["bytes"]
        show("pprof timeline, with no index yet", [first_opening(path) for _ in range(3)])
        show("pprof timeline", [measure("timeline", path) for _ in range(7)], "1 s")
        length = totals["seconds"] * WINDOW_EVENTS / totals["events"]
        starts = [totals["seconds"] * (0.03 + 0.15 * step) for step in range(7)]
        for words in WINDOW_REPORTS:
            show(f"pprof {words}, a million events",
                 [measure(f"{words} --from {start} --to {start + length}", path)
                  for start in starts], "0.2 s")
        show("pprof summary, all events", [measure("summary --from 0", path)])


SECTIONS = [trace_windows]
