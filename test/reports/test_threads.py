"""Threads apart and added up, timers with a site, and thread efficiency."""
import pytest
from pytest import approx

from support.commands import only, pprof, table
from support.planted import Mpi, Rank, Timer, root, write_run
from support.sample_run import PROGRAM, hybrid_ranks


@pytest.fixture
def hybrid(tmp_path):
    return write_run(tmp_path, hybrid_ranks(2))


def metrics(folder, *ranks):
    return {row["metric"]: row["value"] for row in table("efficiency", write_run(folder, ranks))}


def test_by_rank_adds_up_threads(hybrid):
    region = "omp parallel at app+0x300"
    row = only(table("flat", "--by", "rank", hybrid), rank=1, name=region)
    assert (row["thread"], row["thread_name"], row["calls"], row["excl_s"]) == ("", "", 2, 0.5)
    row = only(table("callpath", "--by", "rank", hybrid), rank=1, path=".application => output [1]")
    assert (row["thread"], row["calls"], row["incl_s"]) == ("", 1, 1)
    assert only(table("events", "--by", "rank", hybrid), rank=1, name="cells")["count"] == 4
    for report in ("flat", "callpath", "events"):
        assert table(report, "--by", "thread", hybrid) == table(report, hybrid)


def test_threads_keep_their_names(hybrid):
    row = only(table("flat", hybrid), rank=0, thread=1, name=".application")
    assert list(row.items())[-1] == ("thread_name", "worker")
    assert "Rank 0 on node0, thread 1 (worker)" in pprof("callpath", hybrid).stdout
    assert "NODE 0;CONTEXT 0;THREAD 1: worker" in pprof(hybrid).stdout


def test_each_place_is_a_timer(tmp_path):
    inner = Timer("omp task", 1, site=(None, 0x20))
    run = write_run(tmp_path, [Rank(root(9, Timer("omp task", 3, [inner], site=(PROGRAM, 0x10))))])
    assert {row["name"]: row["incl_s"] for row in table("summary", run)} == {
        ".application": 9, "omp task at app+0x10": 3, "omp task at [unknown]+0x20": 1}
    assert "note:" in pprof("flat", run).stderr and pprof("nodes", run).stderr == ""


def test_thread_efficiency(tmp_path):
    def region(task):
        barrier = Timer("omp barrier", 3, [Timer("omp task", task, group="OPENMP")],
                        group="OPENMP|WAIT")
        return Timer("omp parallel", 5, [barrier], group="OPENMP")

    main = root(10, Mpi("MPI_Recv", 2), region(task=2))  # 7 s are useful
    openmp_worker = root(9, region(task=1))  # 3 s
    pthread = root(6, Timer("lock", 1, group="THREADS|WAIT"), Mpi("MPI_Send", 1))  # 4 s
    hybrid = Rank(main, [openmp_worker, pthread], span=10, span_mpi=2)
    plain = Rank(root(10, Mpi("MPI_Recv", 4)), span=10, span_mpi=4)
    assert metrics(tmp_path / "a", hybrid, plain)["thread"] == approx((14 + 6) / (8 + 8 + 6 + 6))
    assert "of threads 71.4%" in pprof(tmp_path / "a").stdout
    assert "thread" not in metrics(tmp_path / "b", plain, plain)


def test_a_short_lived_thread_counts_only_while_it_lives(tmp_path):
    main = root(10, Timer("pthread_join", 4, group="THREADS|WAIT"))
    rank = Rank(main, [root(0.25) for _ in range(16)], span=10)
    assert metrics(tmp_path, rank)["thread"] == approx((6 + 4) / (10 + 4))


def test_an_openmp_worker_counts_from_the_start(tmp_path):
    region = Timer("omp parallel", 2, [Timer("omp barrier", 1, group="OPENMP|WAIT")],
                   group="OPENMP")
    rank = Rank(root(10, region), [root(2, region)], span=10)
    assert metrics(tmp_path, rank)["thread"] == approx((9 + 1) / (10 + 10))


def test_thread_efficiency_is_at_most_one(tmp_path):
    wait = Timer("pthread_join", 1, group="THREADS|WAIT")
    rank = Rank(root(10, Mpi("MPI_Recv", 9)), [root(10, wait)], span=10, span_mpi=9)
    assert metrics(tmp_path, rank)["thread"] == 1


def test_no_thread_efficiency_without_measured_waits(tmp_path):
    rank = Rank(root(10, Mpi("MPI_Recv", 1)), [root(10)], span=10, span_mpi=1)
    assert "thread" not in metrics(tmp_path, rank)
    assert "--threads" in pprof("efficiency", tmp_path).stderr


def test_no_efficiency_without_a_span(tmp_path):
    assert metrics(tmp_path, Rank(root(2, Mpi("MPI_Init", 1)), [root(1)])) == {}
    assert "Efficiency" not in pprof(tmp_path).stdout
