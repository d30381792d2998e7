"""Jobs that a test starts, looks at and ends."""
import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.commands import environment_with, table
from support.mpi import PROF, PROFMPI, compile_serial
from support.reader import read_run


def victim():
    return compile_serial("endings/victim.c", "-D_GNU_SOURCE", "-w", *PROF)


def mpi_job(mpi, ranks, case):
    """The command, and the environment that it needs."""
    program = mpi.compile("endings/job.c", "-w", *PROFMPI)
    return [mpi.config("EXEC"), "-n", ranks, program, case], mpi.polite_environment()


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def is_alive(pid):
    try:
        return len(os.listdir(f"/proc/{pid}/task")) > 1 or \
            Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def kill_all(pids, number=signal.SIGKILL):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)
    wait_until(lambda: not any(map(is_alive, pids)))


@contextlib.contextmanager
def started(*command, env=None, ready=1, **options):
    """Yields a process once `ready` lines have said so. `pids` are those that the lines named."""
    with subprocess.Popen([str(word) for word in command], env=environment_with(env), text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          start_new_session=True, **options) as process:
        process.pids = []
        try:
            for _ in range(ready):
                words = process.stdout.readline().split()
                assert words[:1] == ["ready"], process.stderr.read()
                process.pids += map(int, words[1:])
            yield process
        finally:
            if process.poll() is None:
                kill_all(process.pids)
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def need_namespaces(*kinds):
    if subprocess.run(["unshare", *kinds, "true"], capture_output=True).returncode != 0:
        pytest.skip("making namespaces needs a privilege that we lack")


def assert_consistent(folder):
    """Each thread's times add up, by pprof and by the second reader, and fit the rank's life."""
    walls = {row["rank"]: row["wall_s"] for row in table("nodes", folder)}
    totals, roots = {}, {}
    for row in table("flat", folder):
        thread = row["rank"], row["thread"]
        assert 0 <= row["excl_s"] <= row["incl_s"] + 1e-9 <= walls[row["rank"]] + 1e-6, row
        assert row["calls"] >= 1, row
        totals[thread] = totals.get(thread, 0) + row["excl_s"]
        if row["name"] == ".application":
            roots[thread] = row["incl_s"]
    assert totals == pytest.approx(roots, rel=1e-6, abs=1e-9)
    for rank, wall in walls.items():
        # A snapshot takes running threads one after another, and the rank's time is the last one's.
        assert roots[rank, 0] == pytest.approx(wall, abs=0.25 if (rank, 1) in roots else 2e-3)
    for process in read_run(folder).ranks.values():
        for thread in process.threads.values():
            assert all(node.exclusive >= 0 for node in thread.nodes)
    return walls
