"""Planted groups of ranks, and outliers."""
import random
import re

import pytest

from support.commands import only, pprof, table
from support.generated import generate, planted_kinds
from support.planted import ABORTED, Mpi, Rank, Timer, root, write_run


def ranks_in(text):
    ends = ([int(end) for end in piece.split("-")] for piece in str(text).split(","))
    return [rank for pair in ends for rank in range(pair[0], pair[-1] + 1)]


def kinds(run, *options):
    return [(row["kind"], ranks_in(row["rank_list"]))
            for row in table("nodes", "--by", "similarity", run, *options)]


def working(**seconds):
    """Ten seconds, of which it waits for what the timers leave."""
    timers = [Timer(name, value) for name, value in seconds.items()]
    return Rank(root(10, *timers, Mpi("MPI_Wait", 10 - sum(seconds.values()))))


@pytest.mark.parametrize("ranks, timers, kind", [
    (32, 40, "native"), (1000, 500, "native"), (20000, 40, "native"), (300, 60, "tau")])
def test_generated_kinds_come_out_exactly(tmp_path, ranks, timers, kind):
    generate(tmp_path / "run", ranks, timers, kind)
    assert sorted(kinds(tmp_path / "run")) == sorted(
        zip(["group", "group", "outlier", "outlier"], planted_kinds(ranks)))


@pytest.mark.parametrize("seed", range(5))
def test_groups_that_differ_only_in_which_timers_they_run(tmp_path, seed):
    rng = random.Random(seed)
    names = [f"timer{rng.random()}" for _ in range(rng.randrange(2, 20))]
    choices = [rng.choice(names) for _ in range(200)]
    run = write_run(tmp_path, [
        working(common=rng.uniform(3.9, 4.1), **{name: rng.uniform(1.9, 2.1)}) for name in choices])
    assert sorted(ranks for _, ranks in kinds(run)) == sorted(
        [rank for rank, chosen in enumerate(choices) if chosen == name] for name in set(choices))


def test_text_names_the_outliers_and_data_keeps_every_row(tmp_path):
    ranks = [working(solve=5) for _ in range(100)]
    ranks[0] = working(solve=1, write=3)
    ranks[40] = ranks[41] = working(solve=7)
    ranks[40].host = "slow"
    ranks[77].status = ABORTED
    run = write_run(tmp_path, ranks)
    for words in [], ["-s"], ["summary"], ["nodes"]:
        text = re.sub(" +", " ", pprof(*words, run).stdout)
        assert "Group 1: 96 ranks (1-39,42-76,78-99) on node0: 10.0 s, 50.0% in MPI\n" in text
        assert "Outliers: 2 ranks (40-41) on slow: 10.0 s, 30.0% in MPI; rank 40 against" in text
        assert "Outlier: rank 0 on node0: 10.0 s, 60.0% in MPI; against rank 1: solve -4.00 s, " \
            "write +3.00 s\n" in text
        assert "Outlier: rank 77 on node0: incomplete," in text
    assert len(pprof("nodes", run).stdout.splitlines()) < 10
    assert len(pprof("nodes", "--by", "rank", run).stdout.splitlines()) == 101
    assert [row["rank"] for row in table("nodes", run)] == list(range(100))
    assert "All alike:" in pprof("summary", run, "--ranks", "1-39").stdout
    assert "alike" not in pprof("summary", run, "--ranks", "0-7").stdout


def test_a_group_among_more_kinds_than_can_be_kept(tmp_path):
    tasks = [f"task{rank}" for rank in range(300)] + ["same"] * 40
    run = write_run(tmp_path, [working(**{task: 9}) for task in tasks])
    found = kinds(run)
    assert len(found) == 65 and ("group", list(range(300, 340))) in found
    assert sorted(rank for _, ranks in found for rank in ranks) == list(range(340))
    assert "the ranks all differ" in pprof("summary", run, "--ranks", "0-19").stdout


def test_noise_alone_makes_no_groups(tmp_path):
    rng = random.Random(1)
    run = write_run(tmp_path, [working(**{f"t{i}": rng.uniform(0.32, 0.48) for i in range(20)})
                               for _ in range(500)])
    assert kinds(run) == [("group", list(range(500)))]


def test_ranks_that_measured_nothing(tmp_path):
    run = write_run(tmp_path, [Rank(root(0))] * 9)
    assert only(table("nodes", "--by", "similarity", run))["ranks"] == 9
