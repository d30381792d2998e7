"""Traces with exact times."""
import re

import pytest

from support.commands import only, pprof, table
from support.large_trace import generate_trace
from support.planted import RUNNING
from support.planted_trace import (ALL_TO_ALL, ALL_TO_ONE, BARRIER, ONE_TO_ALL, READ, SCAN, WRITE,
                                   Clock, Communicator, Job)


def send(thread, peer, start, end, **fields):
    with thread.call("MPI_Send", start, end):
        thread.send(peer, **fields)


def receive(thread, peer, start, end, **fields):
    with thread.call("MPI_Recv", start, end):
        thread.receive(peer, **fields)


def collective(threads, routine, shape, times, **fields):
    for thread, (start, end) in zip(threads, times):
        with thread.call(routine, start, end):
            thread.collective(shape, **fields)


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def waits(folder, *words, **options):
    return cells(table("waits", folder, *words, **options), "rank", "pattern", "time_s",
                 "cause_rank")


@pytest.fixture
def relay(tmp_path):
    """Rank 0 works, then rank 1, then rank 2."""
    job = Job(3)
    first, second, third = job.threads
    for thread in job.threads:
        thread.timer("MPI_Init", 0, 1)
    first.timer("read", 1, 3)
    send(first, 1, 3, 3.25, size=1000, tag=4)
    with second.call("halo", 1, 3.5):
        receive(second, 0, 1.5, 3.5, size=1000, tag=4)
    second.timer("solve", 3.5, 7)
    send(second, 2, 7, 7.25, size=3000, tag=5)
    receive(third, 1, 1, 8, size=3000, tag=5)
    third.timer("write", 8, 9)
    for thread, start in zip(job.threads, (4, 8, 9)):
        thread.timer("MPI_Finalize", start, 10)
    return job.write(tmp_path)


def test_the_fixed_columns_come_first(relay):
    for words, columns in [("messages", "src,dst,tag,comm,bytes,send_s,recv_s"),
                           ("messages --in-flight", "time_s,messages,bytes"),
                           ("waits", "rank,pattern,name,path,time_s,cause_rank"),
                           ("critical", "rank,path,time_s")]:
        assert pprof(*words.split(), relay, "--format", "csv").stdout.startswith(columns)


def test_a_relay(relay):
    assert cells(table("waits", relay), "rank", "name", "path", "time_s", "cause_rank") == [
        (1, "MPI_Recv", ".application => halo => MPI_Recv", 1.5, 0),
        (2, "MPI_Recv", ".application => MPI_Recv", 6, 1)]
    assert cells(table("waits", relay, "--by", "cause"), "cause_rank", "time_s") == [
        (1, 6), (0, 1.5)]
    assert cells(table("waits", relay, "--by", "path"), "cause_ranks", "ranks") == [(1, 2), (0, 1)]
    assert cells(table("critical", relay), "rank", "path", "time_s") == [
        (0, ".application => read", 2), (1, ".application => solve", 3.5),
        (1, ".application => halo => MPI_Recv", 0.5), (2, ".application => MPI_Recv", 1),
        (2, ".application => write", 1)]
    assert cells(table("critical", relay, "--from", 2, "--to", 6, "--by", "rank"), "rank",
                 "time_s") == [(1, 3), (0, 1)]
    assert "3 ranks waited for 7.50 s, which is 41.7% of their time" in pprof("waits", relay).stdout


def test_bandwidth_and_backlog(relay):
    assert cells(table("messages", relay, "--by", "tag"), "tag", "bytes", "bytes_per_s") == [
        (4, 1000, 2000), (5, 3000, 3000)]
    assert cells(table("messages", relay, "--by", "size"), "size") == [(512,), (2048,)]
    assert cells(table("messages", relay, "--by", "comm"), "comm", "messages", "mean_s") == [
        ("MPI_COMM_WORLD", 2, 0.75)]
    assert cells(table("messages", relay, "--in-flight", "--from", 3.25), "time_s", "bytes") == [
        (3.25, 1000), (3.5, 0), (7, 3000), (8, 0)]
    assert cells(table("messages", relay, 2), "tag") == [(5,)]
    assert cells(table("messages", relay, "-n", 1), "tag") == [(4,)]
    assert cells(table("messages", relay, "--sort", "bytes", "-n", 1), "tag") == [(5,)]


@pytest.mark.parametrize("words, complaint", [
    ("waits --from 11", "end"), ("critical --from 9.5", "MPI_Finalize"),
    ("messages --in-flight --by tag", "--in-flight"), ("messages --points 5", "--in-flight"),
    ("waits --sort nothing", "no column"), ("collectives --from 2 --to 1", "--from")])
def test_wrong_usage_is_named(relay, words, complaint):
    result = pprof(*words.split(), relay, status=2)
    assert complaint in result.stderr and result.stdout == ""


def test_a_full_disk_fails_the_critical_path(relay, tmp_path):
    result = pprof("critical", relay, status=2,
                   env={"TMPDIR": tmp_path / "absent", "PPROF_BLOCK_EVENTS": 1})
    assert "TMPDIR" in result.stderr


def test_a_collective_that_does_not_synchronise(tmp_path):
    job = Job(3)
    collective(job.threads, "MPI_Allreduce", ALL_TO_ALL, [(1, 1.5), (2, 2.25), (4, 5)])
    collective(job.threads, "MPI_Scan", SCAN, [(7, 7.5), (6, 7.5), (9, 10)])
    assert sorted(waits(job.write(tmp_path))) == [(0, "n_to_n", 0.5, 2), (1, "n_to_n", 0.25, 2),
                                                  (1, "n_to_n", 1, 0)]


def test_a_place_names_the_ranks_that_cause_most_of_its_waiting(tmp_path):
    job = Job(10)
    for step, (late, delay) in enumerate([(7, 5), (3, 4), (9, 1)]):
        collective(job.threads, "MPI_Barrier", BARRIER,
                   [(10 * step + delay * (rank == late), 10 * step + 6) for rank in range(10)])
    folder = job.write(tmp_path)
    assert cells(table("waits", folder, "--by", "path"), "time_s", "cause_ranks", "ranks") == [
        (90, "3,7", "0-9")]
    assert " 3,7 " in pprof("waits", folder).stdout


def test_an_intercommunicator_has_bystanders(tmp_path):
    job = Job(3)
    inter = Communicator(5, 1, remote_size=2)
    for thread, root, times in zip(job.threads, (1, 1, -1), [(1, 3), (2, 3), (0.5, 3)]):
        collective([thread], "MPI_Bcast", ONE_TO_ALL, [times], root=root, comm=inter)
    for thread, root, times in zip(job.threads, (1, 1, -1), [(4.5, 5), (4, 7), (6, 7)]):
        collective([thread], "MPI_Reduce", ALL_TO_ONE, [times], root=root, comm=inter)
    folder = job.write(tmp_path)
    assert waits(folder) == [(0, "late_root", 1, 1), (1, "early_root", 0.5, 0)]
    assert cells(table("collectives", folder), "root", "ranks", "global_s", "last_rank") == [
        (1, 3, 2.5, 1), (1, 3, 3, 2)]


@pytest.mark.parametrize("block", [1, 10**6])
def test_a_request_completed_by_another_thread(tmp_path, block):
    job = Job(2)
    first, second = job.threads
    helper = job.processes[0].new_thread()
    with helper.call("MPI_Irecv", 3, 3.5):
        request = helper.post()
    with first.call("MPI_Wait", 4, 5):
        first.receive(1, request=request)
    send(second, 0, 1, 4.5)
    folder = job.write(tmp_path)
    assert waits(folder, env={"PPROF_BLOCK_EVENTS": block}) == [(1, "late_receiver", 2, 0)]
    assert only(table("messages", folder))["post_s"] == 3


def test_loose_ends_are_counted_and_named(tmp_path):
    job = Job(3)
    first, second, killed = job.threads
    job.processes[2].status = RUNNING
    send(first, 1, 1, 1.5, tag=3)
    send(first, 2, 2, 2.5, tag=8)
    send(first, 2, 3, 3.5, tag=8)
    send(first, -1, 3.5, 4)
    with first.call("MPI_Isend", 4, 4.5):
        request = first.send(1, tag=9, nonblocking=True)
    with first.call("MPI_Wait", 5, 5.5):
        first.complete(request, cancelled=True)
    receive(second, 0, 0.5, 2, tag=3)
    receive(second, 2, 2, 3, tag=6)
    collective([first, second], "MPI_Barrier", BARRIER, [(7, 8), (6, 8)])
    killed.enter("stuck", 1)
    folder = job.write(tmp_path)
    for report in ("messages", "waits", "critical"):
        notes = pprof(report, folder).stderr
        assert "warning: 2 sends are unmatched (the first is MPI_Send on rank 0 to rank 2 with " \
            "tag 8, at 2.00 s)" in notes
        assert "warning: 1 receive is unmatched (MPI_Recv on rank 1 from rank 2" in notes
        assert "1 send was cancelled" in notes and "1 message has an end in another job" in notes
    assert "1 collective lacks some ranks" in notes
    assert cells(table("messages", folder), "tag") == [(3,)]
    assert waits(folder) == [(1, "barrier", 1, 0), (1, "late_sender", 0.5, 0)]
    assert table("messages", folder, "--in-flight")[-1]["messages"] == 2


def test_flushes_and_gaps_are_not_the_programs_time(tmp_path):
    job = Job(1)
    [thread] = job.threads
    with thread.call("solve", 0, 10):
        thread.flush(1, 2)
        thread.switch(False, 4)
        thread.switch(True, 7)
    assert cells(table("critical", job.write(tmp_path)), "path", "time_s") == [
        (".application => solve", 5), ("(not traced)", 3), ("(writing the trace)", 2)]


def test_file_operations_have_local_and_global_times(tmp_path):
    job = Job(2)
    for rank, thread in enumerate(job.threads):
        for start in (1 + rank, 5 - rank):
            with thread.call("MPI_File_write_at_all", start, start + 2):
                thread.file("out", WRITE, 100 * rank, 100)
    with thread.call("MPI_File_iread", 8, 8.5):
        request = thread.file("in", READ, size=30, nonblocking=True)
    with thread.call("MPI_Wait", 9, 11):
        thread.complete(request)
    folder = job.write(tmp_path)
    columns = ("rank", "file", "enter_s", "bytes_per_s", "first_enter_s", "last_exit_s",
               "last_rank")
    rows = [(0, "out", 1, 50, 1, 4, 1), (1, "out", 2, 50, 1, 4, 1), (1, "out", 4, 50, 4, 7, 0),
            (0, "out", 5, 50, 4, 7, 0), (1, "in", 8, 10, "", "", "")]
    assert cells(table("transfers", folder, env={"PPROF_BLOCK_EVENTS": 2}), *columns) == rows
    assert cells(table("transfers", folder, 0, "--from", 4.5), *columns) == [rows[3]]


def test_a_window_finds_the_far_ends_of_its_waits(tmp_path):
    """Far more events lie between the ends than are read around a window as a matter of course."""
    job = Job(5)
    busy, sender, late_receiver, receiver, late_sender = job.threads
    for step in range(120000):
        busy.timer("step", step / 1e4, (step + 0.5) / 1e4)
    send(sender, 2, 0.125, 11.5)
    receive(late_receiver, 1, 11, 11.5)
    receive(receiver, 4, 0.25, 11.875)
    send(late_sender, 3, 11.75, 11.875)
    folder = job.write(tmp_path, frame_size=16384)
    for start in (0.5, 6, 10.5):
        assert waits(folder, "--from", start, "--to", start + 0.25) == [
            (1, "late_receiver", 0.25, 2), (3, "late_sender", 0.25, 4)]
    assert only(table("messages", folder, "--to", 0.2))["recv_s"] == 11.5


def test_a_window_leaves_the_rest_unread(tmp_path):
    """The reading may start between the entries of a collective, which then never completes."""
    generate_trace(tmp_path / "large", 16, 3_000_000)
    notes = pprof("waits", tmp_path / "large", "--from", 0.5, "--to", 0.51, "--verbose",
                  env={"PPROF_BLOCK_EVENTS": 10000}).stderr
    assert int(re.search(r"did (\d+) blocks", notes)[1]) < 50


def test_a_correction_keeps_intervals_and_fades(tmp_path):
    job = Job(2)
    job.processes[0].clock = Clock("here", synced_at=(0,))
    job.processes[1].clock = Clock("there", origin=5 * 10**12, synced_at=(0,), sync_error=-0.004)
    first, second = job.threads
    send(first, 1, 1, 1.0005)
    receive(second, 0, 0.5, 1.001)
    second.timer("solve", 1.5, 2.5)
    send(second, 0, 20, 20.5)
    receive(first, 1, 19, 21)
    folder = job.write(tmp_path)
    assert "3.00 ms" in pprof("messages", folder).stderr
    early, later = table("messages", folder)
    assert early["recv_s"] == early["send_s"]
    assert later["time_s"] == pytest.approx(1.004, abs=1e-9)
    assert only(table("critical", folder), path=".application => solve")["time_s"] == \
        pytest.approx(1, abs=0.001)


def test_one_clock_is_left_alone(tmp_path):
    job = Job(2)
    send(job.threads[0], 1, 2, 3)
    receive(job.threads[1], 0, 0.5, 1)
    assert only(table("messages", job.write(tmp_path)))["recv_s"] == 1


def test_an_impossible_order_ends(tmp_path):
    """Each rank receives what the other sends afterwards."""
    job = Job(2)
    for rank, thread in enumerate(job.threads):
        job.processes[rank].clock = Clock(f"host{rank}", synced_at=(0,))
        for start in range(0, 30, 3):
            receive(thread, 1 - rank, start, start + 1)
            send(thread, 1 - rank, start + 2, start + 2.5)
    folder = job.write(tmp_path)
    assert len(table("messages", folder)) == 20 and table("critical", folder)
