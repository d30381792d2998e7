"""Kills at random moments. `make soak` raises their number to 200."""
import os
import random
import shutil
import signal
import time

import pytest

from support.commands import pprof, table
from support.jobs import assert_consistent, kill_all, mpi_job, started, victim
from support.mpi import MPIS, runs_in

KILLS = int(os.environ.get("PROF_TEST_KILLS", 9))


def descendants(pid):
    try:
        children = [int(child) for task in os.listdir(f"/proc/{pid}/task")
                    for child in open(f"/proc/{pid}/task/{task}/children").read().split()]
    except (FileNotFoundError, ProcessLookupError):
        return []
    return children + [later for child in children for later in descendants(child)]


def assert_counts_agree(runs, threads_running_on):
    """Each step is one exchange or one event, so their counts differ by the one in progress."""
    flat = table("flat", runs)
    if any(row["name"] == "MPI_Sendrecv" for row in flat):
        steps = {row["rank"]: row["calls"] for row in flat if row["name"] == "step"}
        for row in table("mpi", runs):
            if row["name"] == "MPI_Sendrecv":
                assert steps[row["rank"]] - row["calls"] in (0, 1)
                assert 64 * row["calls"] - row["bytes_sent"] in (0, 64)
    else:
        steps = {row["thread"]: row for row in flat if row["name"] == "step"}
        ahead = 0
        for row in table("events", runs):
            step = steps.get(row["thread"], {"calls": 0, "excl_cells": 0})
            calls, cells = step["calls"], step["excl_cells"] or 0
            assert calls - row["count"] <= 1 and cells <= 3 * row["count"]
            ahead += calls < row["count"] or 3 * row["count"] - cells not in (0, 3)
        assert ahead <= threads_running_on


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_kill_at_a_random_moment(seed, env, runs, live):
    chance = random.Random(seed)
    mpi = [None, *MPIS][seed % (1 + len(MPIS))]
    command, needed = mpi_job(mpi, 2, "busy") if mpi else ([victim(), "busy"], {})
    number = chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM])
    # Start-up, steady work, and the first checkpoint.
    delay = chance.choice([chance.uniform(0, 0.4 if mpi else 0.02), chance.uniform(0, 1),
                           chance.uniform(0.75, 1.1)])
    runs.mkdir()
    with started(*command, env={**needed, **env, "PROFMPI_CHECKPOINT": 1}, ready=0) as job:
        time.sleep(delay)
        os.kill(job.pid, signal.SIGSTOP if mpi else 0)
        kill_all(descendants(job.pid) if mpi else [job.pid], number)
        kill_all(descendants(job.pid) + [job.pid])
        had_begun = "ready" in job.stdout.read()
    wiped = number == signal.SIGTERM and had_begun and chance.random() < 0.5
    if wiped:
        shutil.rmtree(live)
    result = pprof(runs, env=env, status=None)
    assert wiped or list(live.iterdir()) == []
    if result.returncode != 0:
        assert not had_begun and "no run in" in result.stderr, result.stderr
        return
    assert len(runs_in(runs)) == 1 and "damaged" not in result.stderr
    walls = assert_consistent(runs)
    assert not had_begun or len(walls) == (2 if mpi else 1)
    if not wiped:
        # SIGTERM stops one of the two threads. The other's events are read after its timers.
        assert_counts_agree(runs, threads_running_on=int(number == signal.SIGTERM))
