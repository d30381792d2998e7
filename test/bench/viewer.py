"""The viewer on a large trace, in Chromium."""
import statistics
import threading
import time
from pathlib import Path

from harness import report, scratch
from support.large_trace import generate_trace
from support.viewer import HAS_BROWSER, browsing, serving
from trace_windows import EVENTS, RANKS

ZOOMS = 18

# From the change of the window until the frame after its picture has come, in milliseconds.
ZOOM = """(async () => {
  const start = performance.now();
  location.hash = %r;
  while (!document.querySelector(".strips")?.dataset.drawn.startsWith(%r))
    await new Promise(requestAnimationFrame);
  return performance.now() - start;
})()"""


def megabytes_of_family(pid):
    """With its children, and each shared page counted once."""
    try:
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        children = [child for task in Path(f"/proc/{pid}/task").iterdir()
                    for child in (task / "children").read_text().split()]
    except OSError:
        return 0
    own = sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1e3
    return own + sum(map(megabytes_of_family, children))


class Gauge(threading.Thread):
    def __init__(self, pid):
        super().__init__(daemon=True)
        self.pid, self.peak, self.done = pid, 0, threading.Event()
        self.start()

    def run(self):
        while not self.done.wait(0.1):
            self.peak = max(self.peak, megabytes_of_family(self.pid))

    def finish(self):
        self.done.set()
        return self.peak


def first_picture(page, path):
    page.call("goto", "about:blank")
    start = time.perf_counter()
    with serving(path) as server:
        page.call("goto", f"{server.address}#view=timeline")
        page.call("evaluate", ZOOM % ("view=timeline", ""))
        return time.perf_counter() - start


def zooms(page, server, seconds, **state):
    """Each window is half as long as the one before, and somewhere else."""
    page.open(server.address, view="timeline", **state)
    rest = "".join(f"&{name}={value}" for name, value in state.items())
    times = []
    for step in range(1, ZOOMS + 1):
        length = seconds / 2**step
        start = round((seconds - length) * (0.1 + step * 0.618 % 0.8), 4)
        address = f"view=timeline&from={start}&to={start + length:.9f}{rest}"
        times.append(page.call("evaluate", ZOOM % (address, f"{start} ")) / 1e3)
        time.sleep(0.3)
    return f"{statistics.median(times):5.3f} s, most {max(times):5.3f}"


def measure(path, seconds):
    with browsing() as page:
        firsts = [first_picture(page, path) for _ in range(5)]
        report("from the command to the first picture",
               f"{statistics.median(firsts):5.3f} s, most {max(firsts):5.3f}", "1 s")
        with serving(path) as server:
            gauge = Gauge(server.process.pid)
            report("a zoom, with a row for each host", zooms(page, server, seconds), "0.2 s")
            report("a zoom, with all ranks in 64 rows", zooms(page, server, seconds, rows="fit"),
                   "0.2 s")
            report("the server's memory meanwhile", f"{gauge.finish():5.0f} MB", "1,000 MB")
            for view in ("waits", "overview"):
                gauge, start = Gauge(server.process.pid), time.perf_counter()
                page.open(server.address, view=view)
                report(f"all of the view `{view}`, for the whole run",
                       f"{time.perf_counter() - start:5.1f} s, {gauge.finish():4.0f} MB",
                       "1,000 MB")


def viewer():
    if not HAS_BROWSER:
        report("needs the viewer and Chromium: run ./configure --install-deps", "")
        return
    with scratch() as folder:
        path = Path(folder) / "generated"
        totals = generate_trace(path, RANKS, EVENTS)
        report(f"{totals['events']:,} events on {RANKS} ranks", "")
        measure(path, totals["seconds"])


SECTIONS = [viewer]
