"""Predictions for planted traces, against what one works out by hand."""
import pytest
from pytest import approx

from support.commands import only, pprof, table
from support.planted import RUNNING
from support.planted_trace import (ALL_TO_ALL, ALL_TO_ONE, BARRIER, BEGINS, ENDS, FORKS, JOINS,
                                   ONE_TO_ALL, SCAN, WRITE, Communicator, Job)

MS, US = 1e-3, 1e-6
LARGE = 1 << 20
SLOW = ("--latency", 0.01, "--bandwidth", 1e6)


def started(size):
    """The span starts at 1 s."""
    job = Job(size)
    for thread in job.threads:
        thread.timer("MPI_Init", 0.25, 1)
    return job


def finished(job, folder, *ends):
    for thread, end in zip(job.threads, ends * len(job.threads)):
        thread.timer("MPI_Finalize", end, end + 0.5)
    return job.write(folder)


def predicted(run, *words):
    [row] = table("predict", run, *words)
    return row["predicted_s"]


def by_rank(run, *words):
    return [row["predicted_s"] for row in table("predict", run, "--by", "rank", *words)]


def send(thread, peer, start, end, routine="MPI_Send", **fields):
    with thread.call(routine, start, end):
        return thread.send(peer, **fields)


def receive(thread, peer, start, end, routine="MPI_Recv", **fields):
    with thread.call(routine, start, end):
        thread.receive(peer, **fields)


def post(thread, at):
    with thread.call("MPI_Irecv", at, at):
        return thread.post()


def collective(thread, routine, shape, start, end, **fields):
    with thread.call(routine, start, end):
        return thread.collective(shape, **fields)


def ping_pong(folder, size, rounds=20, hosts=("node0", "node0")):
    """Each side works for 1 ms and then sends, which takes 100 us."""
    job, now = started(2), 1
    for process, host in zip(job.processes, hosts):
        process.host = host
    for turn in range(2 * rounds):
        sender, receiver = turn % 2, 1 - turn % 2
        sent, arrived = now + MS, round(now + 1.1 * MS, 9)
        job.threads[sender].timer("work", now, sent)
        send(job.threads[sender], receiver, sent, arrived if size > 32768 else sent, size=size)
        receive(job.threads[receiver], sender, job.threads[receiver].time, arrived, size=size)
        now = arrived
    return finished(job, folder, now, job.threads[1].time)


@pytest.mark.parametrize("size", [0, 8, 4000, LARGE])
def test_ping_pong(tmp_path, size):
    run = ping_pong(tmp_path, size)
    [row] = table("predict", run)
    assert list(row)[:2] == ["measured_s", "predicted_s"]
    assert (row["measured_s"], row["predicted_s"], row["stalls_s"]) == approx((0.044, 0.044, 0))
    assert predicted(run, "--ideal") == approx(0.040)
    assert predicted(run, *SLOW) == approx(40 * (MS + 0.01 + size / 1e6))
    assert predicted(run, "--cpu-speed", 2) == approx(0.024)
    assert predicted(run, "--scale", "work=0.25") == approx(0.014)
    assert predicted(run, "--ideal", "--cpu-speed", 4, "--scale", "work=2") == approx(0.020)


def test_what_is_not_given_is_fitted(tmp_path):
    short, long = ping_pong(tmp_path / "short", 8), ping_pong(tmp_path / "long", LARGE)
    assert only(table("predict", short, "--by", "machine"), key="latency.inside")["value"] == \
        approx(100 * US)
    assert only(table("predict", long, "--by", "machine"), key="bandwidth.inside")["value"] == \
        approx(LARGE / (100 * US))
    assert predicted(short, "--latency", "1ms") == approx(40 * 2 * MS)
    assert predicted(short, "--bandwidth", 8000) == approx(40 * 2.1 * MS)
    assert predicted(long, "--latency", "1ms") == approx(40 * 2.1 * MS)


def test_the_fit_separates_latency_from_bandwidth_and_stalls_from_both(tmp_path):
    job, now = started(2), 1
    for turn in range(40):
        size, sender = (1000, 16000)[turn % 4 // 2], turn % 2
        arrived = round(now + 5 * US + size / 1e9 + (8 * MS if turn == 17 else 0), 9)
        send(job.threads[sender], 1 - sender, now, now, size=size)
        receiver = job.threads[1 - sender]
        receive(receiver, sender, receiver.time, arrived, size=size)
        now = arrived
    run = finished(job, tmp_path, now, job.threads[1].time)
    machine = {row["key"]: row["value"] for row in table("predict", run, "--by", "machine")}
    assert (machine["latency.inside"], machine["bandwidth.inside"]) == approx((5 * US, 1e9))
    assert predicted(run) == approx(now - 1)
    assert predicted(run, "--set", "stalls=drop") == approx(now - 1 - 8 * MS)
    assert "stalled for up to 8.00 ms" in pprof("predict", run).stderr


def test_links_inside_and_between_hosts(tmp_path):
    near, far = ping_pong(tmp_path / "near", 0), ping_pong(tmp_path / "far", 0, hosts="ab")
    links = ("--set", "latency.between=9ms", "--latency", "1ms", "--bandwidth", "inf")
    assert predicted(near, *links) == approx(40 * 2 * MS)
    assert predicted(far, *links) == approx(40 * 10 * MS)
    assert predicted(near, *links, "--set", "ranks-per-host=1") == approx(40 * 10 * MS)
    assert predicted(far, *links, "--set", "placement=7,7") == approx(40 * 2 * MS)
    assert "set latency.between" in pprof("predict", near, "--set", "ranks-per-host=1").stderr


def test_contention_and_placement(tmp_path):
    """Ranks 0 and 1 each send two messages of a second to ranks 2 and 3."""
    job = started(4)
    for sender in (0, 1):
        for _ in range(2):
            send(job.threads[sender], sender + 2, 1, 1, size=1000)
            receive(job.threads[sender + 2], sender, 1, 1, size=1000)
    run = finished(job, tmp_path, 1)

    def with_settings(*settings):
        return predicted(run, "--latency", 0, "--bandwidth", 1000,
                         *(f"--set={setting}" for setting in settings))
    assert with_settings() == approx(2)
    assert with_settings("rank-links=unlimited") == approx(1)
    assert with_settings("ranks-per-host=2", "host-links=1") == approx(4)
    assert with_settings("ranks-per-host=2", "host-links=1", "placement=cyclic") == approx(2)
    assert with_settings("ranks-per-host=1", "host-links=1") == approx(2)
    assert with_settings("ranks-per-host=1", "rank-links=2", "buses=1") == approx(4)


@pytest.mark.parametrize("routine, limit, waits", [
    ("MPI_Send", "1000", False), ("MPI_Send", "999", True), ("MPI_Ssend", "unlimited", True),
    ("MPI_Bsend", "0", False)])
def test_who_waits_for_a_late_receive(tmp_path, routine, limit, waits):
    job = started(2)
    send(job.threads[0], 1, 1, 3, routine, size=1000)
    receive(job.threads[1], 0, 3, 3, size=1000)
    times = by_rank(finished(job, tmp_path, 3), *SLOW, "--set", f"eager-limit={limit}")
    assert times == approx([2.011, 2.011] if waits else [0, 2])


def test_the_eager_limit_follows_from_the_trace(tmp_path):
    job = started(2)
    send(job.threads[0], 1, 1, 1, size=100_000)
    send(job.threads[0], 1, 1, 3, size=200_000)
    receive(job.threads[1], 0, 2, 2, size=100_000)
    receive(job.threads[1], 0, 3, 3, size=200_000)
    run = finished(job, tmp_path, 4, 3)
    assert only(table("predict", run, "--by", "machine"), key="eager-limit.inside")["value"] == 1e5
    assert by_rank(run, "--ideal") == approx([3, 2])


@pytest.mark.parametrize("machine", [("--ideal",), ("--latency", 0, "--bandwidth", "inf")])
@pytest.mark.parametrize("size, returns, limit, sender_s", [
    (1000, 1, 32768, 0), (1000, 3, 999, 2), (256, 3, 32768, 0), (50_000, 1, 50_000, 0),
    (50_000, 3, 32768, 2)])
def test_a_stated_network_has_the_fitted_eager_limit(tmp_path, machine, size, returns, limit,
                                                     sender_s):
    job = started(2)
    send(job.threads[0], 1, 1, returns, size=size)
    receive(job.threads[1], 0, 3, 3, size=size)
    run = finished(job, tmp_path, returns, 3)
    for words in ((), machine):
        rows = table("predict", run, "--by", "machine", *words)
        assert only(rows, key="eager-limit.inside")["value"] == limit
    assert by_rank(run, *machine) == approx([sender_s, 2])
    assert by_rank(run, *machine, "--set", "ranks-per-host=2") == approx([sender_s, 2])


def exchange(folder, works, routine="MPI_Isend"):
    """Two ranks start large messages, work, and wait. Nothing moves until both are waiting."""
    job, end = started(2), 1 + max(works) + MS
    for rank, (thread, work) in enumerate(zip(job.threads, works)):
        posted = post(thread, 1)
        request = send(thread, 1 - rank, 1, 1, routine, size=LARGE, nonblocking=True)
        thread.timer(f"work{rank}", 1, 1 + work)
        with thread.call("MPI_Waitall", 1 + work, end):
            thread.receive(1 - rank, size=LARGE, request=posted)
            thread.complete(request)
    return finished(job, folder, end)


@pytest.mark.parametrize("routine", ["MPI_Isend", "MPI_Startall"])
def test_work_hides_a_transfer(tmp_path, routine):
    run = exchange(tmp_path, (1, 2), routine)
    assert by_rank(run, "--latency", 0.5, "--bandwidth", LARGE) == approx([1.5, 2])
    assert by_rank(run, "--latency", 0.5, "--bandwidth", LARGE / 4) == approx([4.5, 4.5])


def test_a_wait_for_the_other_side_to_call_mpi_follows_its_work(tmp_path):
    run = exchange(tmp_path, (1, 2))
    assert by_rank(run) == approx([2.001, 2.001])
    assert by_rank(run, "--cpu-speed", 2) == approx([1.001, 1.001])
    assert by_rank(run, "--scale", "work1=3") == approx([6.001, 6.001])
    assert by_rank(run, "--balance") == approx([1.501, 1.501])


def test_a_receive_that_was_posted_long_ago(tmp_path):
    job = started(2)
    first, second = job.threads
    request = post(second, 1)
    send(first, 1, 1, 1, size=LARGE, tag=9)
    for _ in range(2000):
        send(first, 1, 1, 1)
        receive(second, 0, 1, 1)
    receive(second, 0, 1, 1, "MPI_Wait", size=LARGE, tag=9, request=request)
    result = pprof("predict", finished(job, tmp_path, 1), *SLOW, "--format", "csv")
    assert float(result.stdout.split()[1].split(",")[1]) == approx(LARGE / 1e6 + 0.02)
    assert not result.stderr


def test_sendrecv_in_a_ring(tmp_path):
    job = started(5)
    for rank, thread in enumerate(job.threads):
        with thread.call("MPI_Sendrecv", 1, 1.5):
            thread.send((rank + 1) % 5, size=LARGE)
            thread.receive((rank - 1) % 5, size=LARGE)
    assert predicted(finished(job, tmp_path, 1.5), *SLOW) == approx(0.01 + LARGE / 1e6)


def polling(folder, routine, period):
    """Rank 1 polls every `period` for what rank 0 sends after 200 periods. A poll takes 0.5 us."""
    job = started(2)
    first, second = job.threads
    end = 1 + 200 * period
    first.timer("work", 1, end)
    send(first, 1, end, end)
    request = post(second, 1) if routine == "MPI_Test" else 0
    for turn in range(200):
        second.timer(routine, 1 + turn * period, 1 + turn * period + 0.5 * US)
    with second.call(routine, end, end):
        if request:
            second.receive(0, request=request)
    if not request:
        receive(second, 0, end, end)
    return finished(job, folder, end)


@pytest.mark.parametrize("routine", ["MPI_Test", "MPI_Iprobe"])
def test_a_loop_of_polls_is_a_wait_unless_it_holds_work(tmp_path, routine):
    idle, busy = polling(tmp_path / "idle", routine, US), polling(tmp_path / "busy", routine, MS)
    assert predicted(idle, "--scale", "work=0.25") == approx(50 * US)
    assert predicted(idle, *SLOW) == approx(200 * US + 0.01)
    assert predicted(busy, "--scale", "work=0.25") == approx(200 * MS)
    assert predicted(busy, *SLOW) == approx(200 * MS + 0.01)


@pytest.mark.parametrize("routine", ["MPI_Probe", "MPI_Mprobe"])
def test_a_probe_waits_for_the_send(tmp_path, routine):
    job = started(2)
    first, second = job.threads
    first.timer("work", 1, 3)
    send(first, 1, 3, 3)
    with second.call(routine, 1, 3):
        request = second.post() if routine == "MPI_Mprobe" else 0
    receive(second, 0, 4, 4, "MPI_Mrecv" if request else "MPI_Recv", request=request)
    assert predicted(finished(job, tmp_path, 3, 4), *SLOW, "--scale", "work=0.5") == approx(2.01)


def uneven(folder, routine, shape, ends=None, sizes=(1000,) * 4, **fields):
    """Rank r works for r + 1 seconds, and then joins a collective."""
    job, ends = started(4), ends or [5] * 4
    for rank, thread in enumerate(job.threads):
        thread.timer("work", 1, 2 + rank)
        collective(thread, routine, shape, 2 + rank, ends[rank], sent=sizes[rank], **fields)
    return finished(job, folder, *ends)


@pytest.mark.parametrize("routine, shape, size, cost", [
    ("MPI_Barrier", BARRIER, 0, 2 * 0.01), ("MPI_Allreduce", ALL_TO_ALL, 1000, 2 * 0.011),
    ("MPI_Allgather", ALL_TO_ALL, 4000, 2 * 0.01 + 0.003),
    ("MPI_Alltoallv", ALL_TO_ALL, 4000, 3 * 0.01 + 0.003)])
def test_collectives_of_all(tmp_path, routine, shape, size, cost):
    run = uneven(tmp_path, routine, shape, sizes=[size] * 4)
    assert by_rank(run, *SLOW) == approx([4 + cost] * 4)
    assert predicted(run, "--ideal") == approx(4)
    assert predicted(run, "--balance") == approx(2.5)


def test_balance_evens_out_each_step(tmp_path):
    """The totals are even already, and rank 0 has nearly nothing to do in the second step."""
    job, now = started(2), 1
    for works in [(4, 2), (0.001, 2.001)]:
        for thread, work in zip(job.threads, works):
            thread.timer("work", now, now + work)
            collective(thread, "MPI_Barrier", BARRIER, now + work, now + max(works))
        now += max(works)
    run = finished(job, tmp_path, now)
    assert predicted(run, "--balance", "-o", tmp_path / "saved") == approx(4.001)
    assert [row["excl_s"] for row in table("flat", tmp_path / "saved")
            if row["name"] == "work"] == approx([4.001, 4.001])
    assert predicted(run, "--balance", "--scale", "work=0.5") == approx(4.001 / 2)


def test_models_of_a_collective(tmp_path):
    run = uneven(tmp_path, "MPI_Allreduce", ALL_TO_ALL)
    for model, rounds in [("none", 0), ("constant", 1), ("linear", 3), ("2 log", 4)]:
        assert predicted(run, *SLOW, "--set", f"collective.allreduce={model}") == \
            approx(4 + rounds * 0.011)
    assert predicted(run, *SLOW, "--set", "collective.bcast=none") == approx(4.022)
    assert predicted(run, *SLOW, "--set", "ranks-per-host=2", "--set", "latency.between=1") == \
        approx(4 + 0.011 + 1.001)
    assert predicted(run, "--latency", 0.01) == approx(4.02)


def test_collectives_in_which_some_need_not_wait(tmp_path):
    bcast = uneven(tmp_path / "bcast", "MPI_Bcast", ONE_TO_ALL, [3, 3, 4, 5], root=1)
    assert by_rank(bcast, *SLOW) == approx([2.022, 2.001, 3, 4])
    reduce = uneven(tmp_path / "reduce", "MPI_Reduce", ALL_TO_ONE, [5, 3, 4, 5], root=0)
    assert by_rank(reduce, *SLOW) == approx([4.022, 2.001, 3.001, 4.001])
    scan = uneven(tmp_path / "scan", "MPI_Scan", SCAN, [2, 3, 4, 5])
    assert by_rank(scan, *SLOW) == approx([1.022, 2.022, 3.022, 4.022])


def test_subcommunicators_and_non_blocking_collectives(tmp_path):
    job = started(4)
    for rank, thread in enumerate(job.threads):
        half = Communicator(2 + rank // 2, 2)
        request = collective(thread, "MPI_Ibarrier", BARRIER, 1 + rank, 1 + rank, comm=half,
                             nonblocking=True)
        with thread.call("MPI_Wait", 1.5 + rank, 2.5 + rank // 2 * 2):
            thread.complete(request)
    run = finished(job, tmp_path, 2.5, 2.5, 4.5, 4.5)
    assert by_rank(run, *SLOW) == approx([1.01, 1.5, 3.01, 3.5])


def test_an_intercommunicator(tmp_path):
    """Rank 0 broadcasts to ranks 2 and 3, and rank 1 stands by."""
    job, sides = started(4), Communicator(2, 2, remote_size=2)
    for thread, root, start, end in zip(job.threads, (0, -1, 0, 0), (2, 1, 1, 3), (2, 1, 2, 3)):
        collective(thread, "MPI_Bcast", ONE_TO_ALL, start, end, root=root, comm=sides)
    assert by_rank(finished(job, tmp_path, 2, 1, 2, 3), *SLOW) == approx([1, 0, 1.02, 2])


def test_a_fence_waits_for_puts_and_ranks(tmp_path):
    job = started(2)
    first, second = job.threads
    first.timer("work", 1, 2)
    with first.call("MPI_Put", 2, 2):
        first.one_sided(1, sent=500_000)
    first.timer("MPI_Win_fence", 2, 2)
    second.timer("MPI_Win_fence", 1, 2)
    run = finished(job, tmp_path, 2)
    assert by_rank(run, *SLOW, "--cpu-speed", 2) == approx([1.02, 1.02])


def test_io_keeps_its_time_but_not_its_waiting(tmp_path):
    job = started(2)
    for rank, thread in enumerate(job.threads):
        with thread.call("MPI_File_write_all", 1 + 2 * rank, 4):
            thread.file("out", WRITE, size=100)
        with thread.call("MPI_File_write_at", 4, 4.5):
            thread.file("out", WRITE, size=100)
    assert by_rank(finished(job, tmp_path, 4.5), "--ideal", "--cpu-speed", 2) == approx([2.5, 2.5])


def test_scale_takes_in_nested_work_once_and_no_waiting(tmp_path):
    job = started(2)
    first, second = job.threads
    with first.call("a=b", 1, 7):
        first.timer("inner", 1, 2)
        first.timer("a=b", 2, 3)
        receive(first, 1, 3, 6)
    send(second, 0, 5, 5)
    run = finished(job, tmp_path, 8)
    assert by_rank(run, "--scale", "a=b=0.5")[0] == approx(5 + 0.5 + 1)
    assert by_rank(run, "--scale", "a=b=3", "--scale", "inner=2")[0] == approx(9 + 3 + 1)
    assert by_rank(run, "--scale", "MPI_Recv=0")[0] == approx(6)
    assert "did you mean 'inner'" in pprof("predict", run, "--scale", "iner=2", status=2).stderr


def test_a_flush_is_no_computing(tmp_path):
    job = started(1)
    with job.threads[0].call("work", 1, 4):
        job.threads[0].flush(2, 1)
    run = finished(job, tmp_path, 4)
    assert predicted(run, "--cpu-speed", 2) == approx(2)
    assert predicted(run, "--set", "flushes=drop") == approx(2)


def test_threads_wait_for_each_other(tmp_path):
    """Two parallel regions, in which the worker takes 2 s and the main thread 1 s."""
    job = started(1)
    main, worker = job.threads[0], job.processes[0].new_thread()
    worker.begin(2)
    for start in (2, 5):
        main.timer("serial", start - 1, start)
        main.thread_event(FORKS, 7, start)
        worker.thread_event(BEGINS, 7, start)
        for thread, name, length in [(main, "short", 1), (worker, "long", 2)]:
            thread.timer(name, start, start + length)
            thread.timer("omp barrier", start + length, start + 2, group="OPENMP|WAIT")
        main.thread_event(JOINS, 7, start + 2)
        worker.thread_event(ENDS, 7, start + 2)
    run = finished(job, tmp_path, 7)
    assert predicted(run) == approx(6)
    assert predicted(run, "--cpu-speed", 2) == approx(3)
    assert predicted(run, "--scale", "long=0.25") == approx(4)
    assert predicted(run, "--scale", "short=3") == approx(8)
    assert predicted(run, "--scale", "serial=0") == approx(4)


def test_another_thread_completes_a_request(tmp_path):
    job = started(2)
    main, helper = job.threads[0], job.processes[0].new_thread()
    helper.begin(1)
    main.timer("work", 1, 2)
    request = send(main, 1, 2, 2, "MPI_Isend", size=LARGE, nonblocking=True)
    with helper.call("MPI_Wait", 2.5, 3):
        helper.complete(request)
    helper.end(3)
    receive(job.threads[1], 0, 1, 3, size=LARGE)
    run = finished(job, tmp_path, 3.5)
    assert by_rank(run, "--latency", 1, "--bandwidth", LARGE, "--scale", "work=4")[0] == approx(6)


def test_unmatched_operations_are_named(tmp_path):
    job = started(3)
    first, second, third = job.threads
    receive(first, 1, 1, 3, tag=7)
    send(second, 2, 2, 2, "MPI_Ssend", tag=8)
    for thread in (first, second):
        collective(thread, "MPI_Barrier", BARRIER, 3, 3)
    run = finished(job, tmp_path, 3)
    warnings = pprof("predict", run, "--ideal").stderr
    assert "1 receive is unmatched (MPI_Recv on rank 0 from rank 1 with tag 7, at 1.00 s)" \
        in warnings
    assert "1 send is unmatched (MPI_Ssend on rank 1 to rank 2 with tag 8, at 2.00 s)" in warnings
    assert "1 collective is unmatched on some ranks (MPI_Barrier on rank" in warnings
    assert by_rank(run, "--ideal") == approx([2, 2, 2])


def test_deadlocks_are_named(tmp_path):
    circle, buffered, killed = started(2), started(2), started(2)
    for rank in range(2):
        receive(circle.threads[rank], 1 - rank, 1, 2)
        send(circle.threads[rank], 1 - rank, 2, 2)
        send(buffered.threads[rank], 1 - rank, 1, 1, size=100)
        receive(buffered.threads[rank], 1 - rank, 2, 2, size=100)
        killed.threads[rank].enter("MPI_Recv", 2)
        killed.processes[rank].status = RUNNING
    assert "receive deadlocks, since its send can only come after it (MPI_Recv on rank 0" in \
        pprof("predict", finished(circle, tmp_path / "circle", 2)).stderr
    run = finished(buffered, tmp_path / "buffered", 2)
    assert not pprof("predict", run).stderr
    assert "would deadlock, waiting for a receive that can only come after it (MPI_Send on rank" \
        in pprof("predict", run, "--set", "eager-limit=0").stderr
    assert "(MPI_Recv on rank 0 since 2.00 s, MPI_Recv on rank 1 since 2.00 s)" in \
        pprof("predict", killed.write(tmp_path / "killed", end=9)).stderr


def test_a_window(tmp_path):
    [row] = table("predict", ping_pong(tmp_path, 8), "--from", 1.0115, "--to", 1.0225, *SLOW)
    assert (row["measured_s"], row["predicted_s"]) == approx((0.011, 10 * 0.011008))


def test_sweeps(tmp_path):
    run = ping_pong(tmp_path, 8)
    rows = table("predict", run, "--sweep", "latency=1ms..100ms:3")
    assert [row["value"] for row in rows] == approx([0.001, 0.01, 0.1])
    assert [row["predicted_s"] for row in rows] == approx([0.08, 0.44, 4.04])
    rows = table("predict", run, "--ideal", "--sweep", "scale:work=0,0.5,2")
    assert [row["predicted_s"] for row in rows] == approx([0, 0.02, 0.08])
    for wrong in ("latency", "placement=block", "latency=1..", "latency=1..2:1", "buses=0,1"):
        assert "--sweep takes" in pprof("predict", run, "--sweep", wrong, status=2).stderr


def test_the_predicted_run_is_a_run(tmp_path):
    run, saved = ping_pong(tmp_path, 1000), tmp_path / "slow.prof"
    expected = predicted(run, *SLOW, "--cpu-speed", 2, "--set", "ranks-per-host=1", "-o", saved)
    assert expected == approx(40 * 0.0115)
    [again] = table("predict", saved)
    assert (again["measured_s"], again["predicted_s"]) == approx((expected, expected))
    assert [row["recv_s"] - row["send_s"] for row in table("messages", saved)] == \
        approx([0.011] * 40)
    work = only(table("flat", saved), rank=0, name="work")
    assert (work["calls"], work["excl_s"]) == approx((20, 0.01))
    assert only(table("flat", saved), rank=1, name="MPI_Finalize")["excl_s"] == approx(0.5)
    assert [row["host"] for row in table("nodes", saved)] == ["host0", "host1"]
    assert only(table("efficiency", saved), metric="load_balance")["value"] > 0.97
    assert sum(row["time_s"] for row in table("critical", saved)) == approx(expected)
    for report in ("", "callpath", "summary", "mpi", "comm", "waits", "timeline", "info"):
        assert not pprof(*report.split(), saved, "--strict").stderr.count("warning")
    assert table("predict", tmp_path)[0]["measured_s"] == approx(0.044)
    assert "--force" in pprof("predict", run, "-o", saved, status=2).stderr
    pprof("predict", run, "--scale", "nothing=2", "-o", saved, "--force", status=2)
    assert table("predict", saved) == [again]


def test_serialisation_and_transfer(tmp_path):
    rows = table("efficiency", ping_pong(tmp_path, LARGE), "--from", 0)
    values = {row["metric"]: row["value"] for row in rows}
    assert (values["serialisation"], values["transfer"]) == approx((0.5, 40 / 44))


def test_no_transfer_efficiency_without_every_rank(tmp_path):
    job = Job(2)
    for thread in job.threads:
        thread.timer("MPI_Barrier", 1, 2)
    run = job.write(tmp_path, alter=lambda thread, _, payload: (
        None if thread.process.rank else (0, payload)))
    (run / "profile.pmpi").write_bytes(job.processes[0].profile(2))
    assert [row["metric"] for row in table("efficiency", run)] == [
        "parallel", "load_balance", "communication"]


def test_efficiency_needs_the_mpi_calls_in_the_trace(tmp_path):
    def metrics(hidden):
        job = Job(1)
        job.processes[0].status = RUNNING
        for name, start in [("work", 0), ("MPI_Send", 1), ("last", 2)]:
            job.threads[0].timer(name, start, start + 1, traced=name != hidden)
        return [row["metric"] for row in table("efficiency", job.write(tmp_path / hidden))]
    assert "transfer" in metrics("work") and "transfer" not in metrics("MPI_Send")
