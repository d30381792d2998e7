"""`pprof advise` on planted profiles, whose savings are known exactly."""
import pytest

from support.build import PPROF
from support.commands import only, pprof, run, table
from support.planted import ABORTED, Flow, Mpi, Rank, Timer, root, write_run


def rank_of(*timers, **fields):
    return Rank(root(sum(timer.seconds for timer in timers), *timers), **fields)


def stepping(*work, **fields):
    """Each item is a rank's time in "solve". All then meet in a reduction."""
    hosts = fields.get("hosts", ["node0"] * len(work))
    return [rank_of(Timer("solve", seconds, calls=100), Timer("mesh", 1, calls=100),
                    Mpi("MPI_Allreduce", max(work) - seconds + 0.001, calls=100), host=host)
            for seconds, host in zip(work, hosts)]


def findings(folder, ranks, *options):
    return [(row["finding"], row["name"], pytest.approx(row["cost_s"], rel=0.01))
            for row in table("advise", write_run(folder, ranks), *options)]


@pytest.mark.parametrize("ranks", [
    stepping(10), stepping(10, 10.3, 9.8, 10.1), stepping(10, 10, 10.4, 10.5, hosts="aabb"),
    [rank_of(Timer("ocean", 10), Mpi("MPI_Sendrecv", 0.1, calls=10)),
     rank_of(Timer("air", 10), Mpi("MPI_Sendrecv", 0.1, calls=10))],
    [rank_of(Timer("solve", 1), Mpi("MPI_Alltoall", 5, calls=10, sent=10**10))] * 2,
    [rank_of(Mpi("MPI_Init", 3), Timer("solve", 0.001)), rank_of(Timer("solve", 0.005))],
], ids=["one rank", "jitter", "two hosts", "coupled codes", "large transfers", "too short"])
def test_a_healthy_run_has_no_finding(tmp_path, ranks):
    assert findings(tmp_path, ranks) == []
    assert "No finding" in pprof("advise", tmp_path).stdout
    assert pprof("advise", tmp_path, "--format", "csv").stdout.startswith(
        "finding,name,file,line,cost_s,advice,")


def test_an_imbalance_and_its_waits_are_one_finding(tmp_path):
    assert findings(tmp_path, stepping(4, 4, 12, 4)) == [("load_imbalance", "solve", 6)]
    page = pprof("advise", tmp_path).stdout
    assert "Rank 2 spends 12.0 s in solve" in page and "MPI_Allreduce" in page


def test_the_threshold(tmp_path):
    ranks = stepping(10, 11)
    assert findings(tmp_path, ranks) == []
    assert table("advise", tmp_path, "--threshold", 1)[0]["cost_s"] == pytest.approx(0.5, rel=0.01)


def test_phases_that_are_uneven_in_opposite_ways(tmp_path):
    ranks = [rank_of(Timer("a", a, calls=9), Timer("b", b, calls=9),
                     Mpi("MPI_Barrier", waits, calls=18))
             for a, b, waits in [(8, 2, 4), (2, 6, 6)]]
    assert findings(tmp_path, ranks) == [("load_imbalance", "a", 3), ("load_imbalance", "b", 2)]


def test_an_imbalance_in_many_small_timers(tmp_path):
    ranks = [rank_of(*(Timer(f"f{i}", scale * (1 + i / 100), calls=5) for i in range(20)))
             for scale in (1, 2)]
    assert findings(tmp_path, ranks) == [("load_imbalance", "f19", 10.95)]


def test_a_slow_host_is_told_from_a_slope_of_work(tmp_path):
    assert findings(tmp_path / "host", stepping(10, 10, 15, 15.2, 10, 10, hosts="aabbcc")) == [
        ("outlying_host", "b", 5.2)]
    assert findings(tmp_path / "slope", stepping(2, 4, 6, 8, hosts="aabb")) == [
        ("load_imbalance", "solve", 3)]


def test_a_flood(tmp_path):
    ranks = [rank_of(Timer("pack", 1), Mpi("MPI_Send", 3, calls=10**6, sent=8 * 10**6)),
             rank_of(Timer("pack", 1), Mpi("MPI_Recv", 3, calls=10**6, received=8 * 10**6))]
    assert findings(tmp_path, ranks) == [("small_messages", "MPI_Send", 3)]


def test_a_flood_on_a_slow_network(tmp_path):
    def exchanging(work, seconds, *more):
        return rank_of(Timer("pack", work), *more,
                       Mpi("MPI_Sendrecv", seconds, calls=5000, sent=40_000, received=40_000))
    assert findings(tmp_path / "slow", [exchanging(0.01, 5)] * 2) == [
        ("small_messages", "MPI_Sendrecv", 4.98)]
    assert findings(tmp_path / "waits", [exchanging(0.01, 5), exchanging(5, 0.01)]) == [
        ("serial_section", "pack", 2.5)]
    large = Mpi("MPI_Send", 5, calls=10, sent=10**10)
    assert findings(tmp_path / "large", [exchanging(0.01, 0.01, large)] * 2) == []


def test_floods_of_empty_messages_and_of_puts(tmp_path):
    def sending(routine, sent=0, **fields):
        return [rank_of(Timer("pack", 1), Mpi(routine, 3, calls=10**6, sent=sent), **fields)] * 2
    assert findings(tmp_path / "empty", sending("MPI_Send", flows=[Flow(0, 10**6, 0)])) == [
        ("small_messages", "MPI_Send", 3)]
    assert findings(tmp_path / "to nobody", sending("MPI_Send")) == []
    assert findings(tmp_path / "puts", sending("MPI_Put", 8 * 10**6)) == [
        ("small_messages", "MPI_Put", 3)]


@pytest.mark.parametrize("pairs", [1, 3])
def test_consumers_that_wait_for_their_producers(tmp_path, pairs):
    ranks = [rank_of(Timer("produce", 5, calls=9), Mpi("MPI_Barrier", 5, calls=9)),
             rank_of(Timer("consume", 5, calls=9), Mpi("MPI_Recv", 5, calls=9),
                     Mpi("MPI_Barrier", 0.001, calls=9))]
    assert findings(tmp_path, ranks * pairs) == [("late_sender", "MPI_Recv", 5)]


def test_senders_that_are_late_in_a_timer_that_all_ranks_have(tmp_path):
    ranks = [rank_of(Timer("step", 5, calls=9), Mpi("MPI_Send", 0.001, calls=9)),
             rank_of(Timer("step", 0.01, calls=9), Mpi("MPI_Recv", 5, calls=9))]
    assert findings(tmp_path, ranks * 2) == [("late_sender", "MPI_Recv", 2.5)]


def test_a_timer_that_the_others_only_pass_through(tmp_path):
    assert findings(tmp_path, stepping(8, 0.01, 0.01, 0.01)) == [("serial_section", "solve", 6)]


def test_ranks_that_wait_only_at_the_end(tmp_path):
    ranks = [rank_of(Timer("solve", work, calls=9), Mpi("MPI_Allreduce", 0.01, calls=9),
                     Mpi("MPI_Finalize", 10 - work)) for work in (9, 3)]
    assert "most of all in MPI_Finalize" in only(table("advise", write_run(tmp_path, ranks)))[
        "evidence"]


def test_waits_in_fences(tmp_path):
    ranks = [rank_of(Timer("solve", 5, calls=9), Mpi("MPI_Win_fence", 4, calls=9))] * 2
    assert findings(tmp_path, ranks) == [("load_imbalance", "MPI_Win_fence", 4)]


def test_a_collective_write_that_only_waits_is_not_slow(tmp_path):
    ranks = [rank_of(Timer("solve", work, calls=9), Mpi("MPI_File_write_all", 9.1 - work, calls=9),
                     io=[("out.dat", "MPI_File_write_all", 9, 9.1 - work, 8000)])
             for work in (9, 3)]
    assert findings(tmp_path, ranks) == [("load_imbalance", "solve", 3)]


def test_a_process_that_is_slow_to_start_has_no_more_work(tmp_path):
    ranks = [Rank(root(1.5 + loading, Mpi("MPI_Init", 1), Timer("solve", 0.5)), span=0.5)
             for loading in (0.01, 0.2)]
    assert findings(tmp_path, ranks) == []


def cut_off(work, routine, finished, last):
    """A rank that ended after `last` seconds in its tenth call."""
    call = Mpi(routine, finished + last, calls=10, durations=[finished / 9] * 9, is_open=True)
    return rank_of(Timer("solve", work, calls=10), call, status=ABORTED,
                   span=work + finished + last)


def test_waiting_for_a_rank_that_has_died_is_no_finding(tmp_path):
    ranks = [cut_off(1, "MPI_Allreduce", 3, 60), cut_off(4, "MPI_Allreduce", 0.001, 0)]
    assert findings(tmp_path, ranks) == [("load_imbalance", "solve", 1.5)]


def test_a_deadlock(tmp_path):
    ranks = [cut_off(1, routine, 0.1, 60) for routine in ("MPI_Allreduce", "MPI_Recv")]
    assert findings(tmp_path, ranks) == [("hang", "MPI_Allreduce", 60)]
    assert "rank 1 in MPI_Recv" in table("advise", tmp_path)[0]["evidence"]


def test_barriers_that_cost_without_any_wait(tmp_path):
    ranks = [rank_of(Timer("solve", 3), Mpi("MPI_Barrier", 2, calls=10**6))] * 2
    assert findings(tmp_path, ranks) == [("needless_barrier", "MPI_Barrier", 2)]


def test_io_explains_the_waits_for_it(tmp_path):
    ranks = [rank_of(Timer("solve", 2), Timer("write", 6, group="IO", calls=1000),
                     Mpi("MPI_Barrier", 0.001, calls=10), io=[("out.dat", "write", 1000, 6, 8000)]),
             rank_of(Timer("solve", 2), Mpi("MPI_Barrier", 6, calls=10))]
    assert findings(tmp_path, ranks) == [("slow_io", "write", 6)]


def test_idle_and_uneven_threads(tmp_path):
    def region(busy):
        return Timer("omp parallel", 4, [Timer("omp barrier", 4 - busy, group="OPENMP|WAIT")],
                     group="OPENMP")
    ranks = [rank_of(Timer("setup", 6), region(4), other_threads=[root(4, region(1))])]
    assert findings(tmp_path, ranks) == [("serial_section", "setup", 3),
                                         ("thread_imbalance", "omp parallel", 1.5)]


def test_the_next_command_survives_a_shell(tmp_path):
    folder = write_run(tmp_path, stepping(4, 12), name="it's $(touch x) 1.prof")
    command = only(table("advise", folder))["command"]
    assert "solve" in run("sh", "-c", command.replace("pprof", str(PPROF), 1), cwd=tmp_path).stdout
    assert not (tmp_path / "x").exists()
