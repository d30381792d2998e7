"""Seeded random jobs against a plain implementation, in blocks of every size."""
from collections import Counter

import pytest

from support.build import PPROF
from support.commands import pprof, table
from support.mpi import each_mpi
from support.planted_trace import Clock
from support.simulated import Simulation, ns

SEEDS = range(24)
REPORTS = ["messages", "messages --by pair", "messages --in-flight", "collectives --by rank",
           "waits", "critical"]


def blocks_for(seed):
    return {"PPROF_BLOCK_EVENTS": [1, 7, 60, 10**6][seed % 4]}


def waiting(folder, *words, **options):
    return {(row["rank"], row["pattern"], row["path"], row["cause_rank"]): ns(row["time_s"])
            for row in table("waits", folder, *words, **options)}


@pytest.mark.parametrize("seed", SEEDS)
def test_every_report_follows_its_definition(seed, tmp_path):
    job = Simulation(seed)
    folder, env = job.write(tmp_path), blocks_for(seed)
    assert "warning" not in pprof("waits", folder, env=env).stderr
    assert waiting(folder, env=env) == job.waiting()

    sent = [(message.send.begin.enter, message.send.rank, message.receive.rank, message.tag,
             message.size, message.receive.end.exit) for message in job.messages]
    assert [(ns(row["send_s"]), row["src"], row["dst"], row["tag"], row["bytes"], ns(row["recv_s"]))
            for row in table("messages", folder, env=env)] == sorted(sent)

    for row in table("messages", "--in-flight", folder, env=env):
        sizes = [size for left, _, _, _, size, came in sent if left <= ns(row["time_s"]) < came]
        assert (row["messages"], row["bytes"]) == (len(sizes), sum(sizes))

    assert Counter(tuple(ns(row[f"{which}_{what}_s"]) for what in ("enter", "exit")
                         for which in ("first", "last"))
                   for row in table("collectives", folder, env=env)) == Counter(
        (*(pick(share.begin.enter for share in operation.members) for pick in (min, max)),
         *(pick(share.end.exit for share in operation.members) for pick in (min, max)))
        for operation in job.collectives)

    assert {(row["rank"], row["path"]): ns(row["time_s"])
            for row in table("critical", folder, env=env)} == job.critical_times()


@pytest.mark.parametrize("seed", SEEDS[:8])
def test_a_window_has_its_part_of_each_wait(seed, tmp_path):
    job = Simulation(seed)
    folder, env = job.write(tmp_path), blocks_for(seed)
    start, end = sorted(job.random.sample(range(max(job.starts), max(job.ends)), 2))
    window = ("--from", start / 1e9, "--to", end / 1e9)
    assert waiting(folder, *window, env=env) == job.waiting(start, end)
    assert waiting(folder, *window, 1, env=env) == {
        key: time for key, time in job.waiting(start, end).items() if key[0] == 1}
    assert len(table("messages", folder, *window, env=env)) == sum(
        start <= message.send.begin.enter < end for message in job.messages)
    assert sum(ns(row["time_s"]) for row in table("critical", folder, *window)) == end - start


def skewed(random, rank):
    """Ranks 1 and 2 share a clock."""
    host = [0, 1, 1, 2, 3][rank]
    return Clock(f"host{host}", origin=10**12 * (1 + host), synced_at=(0,),
                 sync_error=[0, 4e-3, -7e-3, 2e-3][host])


@pytest.mark.parametrize("seed", SEEDS[:12])
def test_nothing_arrives_before_it_leaves(seed, tmp_path):
    job = Simulation(seed, clocks=skewed, scale=[10**3, 10**5, 10**6][seed % 3])
    folder, env = job.write(tmp_path), blocks_for(seed)
    assert "clock" in pprof("waits", folder, env=env).stderr
    messages = table("messages", folder)
    assert len(messages) == len(job.messages)
    assert all(row["recv_s"] >= row["send_s"] for row in messages)
    assert all(row["first_exit_s"] >= row["last_enter_s"] for row in table("collectives", folder)
               if row["name"].lower().endswith(("barrier", "allreduce")))

    # No clock needs a longer lead than the largest difference between two, 11 ms.
    true_ends = {rank: job.ends[rank] - job.starts[rank] for rank in range(job.size)}
    assert sum(row["time_s"] for row in table("critical", folder)) == pytest.approx(
        max(true_ends.values()) / 1e9, abs=0.0111 + 60 * job.scale / 1e9)


@each_mpi
def test_processes_give_the_same_bytes(mpi, tmp_path):
    folder = Simulation(5, steps=400, clocks=skewed, scale=1000).write(tmp_path)
    for words in REPORTS:
        words = [*words.split(), "--format", "csv", folder]
        alone = pprof(*words, "-j1").stdout
        assert pprof(*words, "-j3", env={"PPROF_BLOCK_EVENTS": 50}).stdout == alone
        if words[0] in ("waits", "critical") or words[1] == "--format":
            shared = mpi.run(3, PPROF, *words, "--verbose", env={"PPROF_BLOCK_EVENTS": 50})
            assert shared.stdout == alone
            assert "process 2 did" in shared.stderr and "process 2 did 0" not in shared.stderr
