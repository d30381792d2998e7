"""The search for waits in a generated trace."""
import os
import statistics
from pathlib import Path

from harness import report, scratch
from scale import measure
from support.commands import table
from support.large_trace import generate_trace

RANKS, EVENTS = 512, 150_000_000


def show_rate(words, folder, events, repeats, target=""):
    seconds, megabytes = zip(*(measure(words, folder) for _ in range(repeats)))
    report(f"pprof {words}",
           f"{events / statistics.median(seconds) / 1e6:5.1f} M events/s {max(megabytes):4.0f} MB",
           target)


def trace_waits():
    with scratch() as folder:
        path = Path(folder) / "generated"
        totals = generate_trace(path, RANKS, EVENTS)
        os.sync()
        paired = table("messages", "--by", "comm", path)
        assert [(row["messages"], row["bytes"]) for row in paired] == [
            (totals["messages"], totals["bytes"])]
        report(f"{totals['events']:,} events on {RANKS} ranks", f"{os.cpu_count()} cores")
        show_rate("waits -j1", path, totals["events"], 3, "10 M, 1 GB")
        for words in ("waits", "critical", "messages --by pair", "messages --in-flight",
                      "collectives"):
            show_rate(words, path, totals["events"], 1)
        middle, length = totals["seconds"] / 2, totals["seconds"] * 1e6 / totals["events"]
        seconds = [measure(f"waits --from {middle} --to {middle + length}", path)[0]
                   for _ in range(5)]
        report("pprof waits, a window of a million events", f"{statistics.median(seconds):5.2f} s")


SECTIONS = [trace_waits]
