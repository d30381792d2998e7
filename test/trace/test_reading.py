"""Events, clocks, damage and the index, seen through `pprof log`."""
import json
import math
import os
import shutil
import subprocess

import pytest

from support.build import has
from support.commands import only, pprof, table, where
from support.planted import RUNNING
from support.planted_trace import Clock, Job
from support.sample_trace import sample_job

KILLED = 6
INDEX = "trace-index.pmpi"


def log(folder, *words):
    return table("log", folder, *words)


def steps(rows):
    return [(row["time_s"], row["event"], row["name"]) for row in rows]


def test_frames_and_blocks_do_not_show(tmp_path):
    logs = [log(sample_job().write(tmp_path, str(size), frame_size=size)) for size in (1, 60, 9999)]
    assert logs[0] == logs[1] == logs[2]
    assert [row["time_s"] for row in logs[0]] == sorted(row["time_s"] for row in logs[0])
    send = where(logs[0], event="send")[2]
    assert [send[column] for column in ("time_s", "peer", "tag", "comm", "bytes_sent", "ordinal")] \
        == [28, 1, 7, "MPI_COMM_WORLD", 800, 2]
    assert [row["value"] for row in where(logs[0], event="file")] == [0, 4096, 8192]


def test_a_window_is_balanced(sample):
    assert steps(log(sample, 1, "--from", 4, "--to", 7)) == [
        (4, "enter", ".application"), (4, "enter", "step"), (4, "enter", "work"),
        (6, "leave", "work"), (6, "enter", "MPI_Wait"), (7, "leave", "MPI_Wait"),
        (7, "leave", "step"), (7, "leave", ".application")]


@pytest.mark.skipif(not has("ZSTD") or not shutil.which("zstd"), reason="needs zstd")
def test_compressed_blocks(sample, tmp_path):
    def compress(thread, sequence, payload):
        packed = subprocess.run(["zstd"], input=payload, capture_output=True, check=True).stdout
        return (0, payload) if sequence == 1 else (1, packed)

    packed = sample_job().write(tmp_path, "packed", frame_size=40, alter=compress)
    assert log(packed) == log(sample)
    assert log(packed, "--from", 25) == log(sample, "--from", 25)


def test_uncertain_ordinals_follow_the_order_of_posting(tmp_path):
    job = Job(1)
    [thread], other = job.threads, job.processes[0].new_thread()
    with thread.call("MPI_Irecv", 0, 1):
        requests = [thread.post() for _ in range(4)]
    with other.call("MPI_Wait", 1, 2):
        other.receive(0, 30, request=requests[2], uncertain=True)
    with thread.call("MPI_Waitall", 2, 3):
        thread.receive(0, 99, tag=5, request=requests[3], uncertain=True)
        thread.receive(0, 10, request=requests[0], uncertain=True)
        thread.receive(0, 20, request=requests[1], uncertain=True)
    folder = job.write(tmp_path)
    for _ in range(2):
        assert {row["bytes_recv"]: row["ordinal"] for row in log(folder, "--kind", "receive")} \
            == {10: 0, 20: 1, 30: 2, 99: 0}


@pytest.mark.parametrize("clocks, lost", [
    ([Clock("b", 2_400_000_000, 777, 1.0003, (1, 99))] * 2, 0),
    ([Clock("b", 10**9, 5, 0.999, (1, 99), sync_error=0.01),
      Clock("b", 10**9, 5, 0.999, (2, 98))], 0),
    ([Clock("b", 3 * 10**9, 10**15, synced_at=(1,), date_error=40)] * 2, 0),
    ([Clock("b", 3 * 10**9, 10**15, date_error=0.5)] * 2, 0.5)],
    ids=["drift", "the best samples", "one sample", "the date alone"])
def test_clocks(clocks, lost, tmp_path):
    job = Job(3)
    for process, clock in zip(job.processes[1:], clocks):
        process.clock = clock
    for thread in job.threads:
        for at in (3, 50, 100):
            thread.mark("now", at)
    rows = log(job.write(tmp_path), "--kind", "mark")
    for rank, shift in enumerate((0, lost, lost)):
        assert [row["time_s"] - shift for row in where(rows, rank=rank)] \
            == pytest.approx([3, 50, 100], abs=2e-8)


def test_every_report_sees_corrected_times(tmp_path):
    job = Job(2)
    job.processes[1].clock = Clock("other", date_error=-0.5)
    first, second = job.threads
    with first.call("MPI_Send", 1, 1.1):
        first.send(1, 8)
    with second.call("MPI_Recv", 1.1, 1.2):
        second.receive(0, 8)
    folder = job.write(tmp_path, end=3)
    for _ in range(2):
        send, receive = log(folder, "--kind", "send,receive")
        assert send["event"] == "send" and send["time_s"] <= receive["time_s"]
        assert only(table("mpi", folder, "--from", send["time_s"]), rank=1)["bytes_recv"] == 8
        assert "clock" in pprof("flat", folder, "--from", 0).stderr


def test_what_a_checkpoint_lacks_costs_nothing_else(tmp_path):
    job = Job(1)
    process, [thread] = job.processes[0], job.threads
    process.status = KILLED
    thread.timer("known", 0, 1)
    thread.checkpoint()
    with thread.call("new", 1, 5):
        thread.count(3, 1, 1)
        with thread.call("MPI_Send", 2, 3):
            thread.send(0, 16)
    thread.enter("known", 5)
    process.communicators.clear()
    folder = job.write(tmp_path, frame_size=1, end=8)
    assert {row["path"].partition(" => ")[2]: (row["calls"], row["incl_s"])
            for row in table("callpath", folder, "--from", 0)} == {
        "": (1, 8), "known": (2, 4), ".unnamed": (1, 4), ".unnamed => MPI_(unnamed)": (1, 1)}
    assert only(table("comm", folder, "--from", 0))["bytes"] == 16
    assert "after the last profile" in pprof("timeline", folder).stderr


def test_a_thread_stops_where_tracing_was_switched_off(tmp_path):
    job = Job(1)
    job.processes[0].status = KILLED
    job.processes[0].attributes["trace.off_since"] = Clock().tick(3)
    job.threads[0].enter("stuck", 1)
    assert only(table("flat", job.write(tmp_path, end=9), "--from", 0), name="stuck")["excl_s"] == 2


def ticking_job():
    job = Job(1)
    for second in range(40):
        job.threads[0].timer("tick", second, second + 1)
    return job


@pytest.mark.parametrize("block, complaint", [
    (lambda payload: None, "is missing"), (lambda payload: (1, payload), "is "),
    (lambda payload: (0, b"\3\x3f" + payload), "is malformed")])
def test_a_bad_block_costs_only_itself(block, complaint, tmp_path):
    folder = ticking_job().write(
        tmp_path, frame_size=40, frames_in_a_block=1,
        alter=lambda _, sequence, payload: block(payload) if sequence == 3 else (0, payload))
    for _ in range(2):
        assert f"trace of rank 0 {complaint}" in \
            pprof("flat", folder, "--from", 0, "--strict", status=1).stderr
    assert 34 <= only(table("flat", folder, "--from", 0), name="tick")["excl_s"] < 40
    assert only(table("flat", folder, "--from", 30), name="tick")["calls"] == 10


def test_a_lost_end_is_not_taken_for_a_long_call(tmp_path):
    folder = ticking_job().write(tmp_path, frame_size=40, frames_in_a_block=1,
                                 alter=lambda _, sequence, payload: sequence < 2 and (0, payload))
    assert "is missing" in pprof("timeline", folder, "--strict", status=1).stderr
    assert log(folder)[-1]["time_s"] < 15


def test_early_blocks_that_the_bound_dropped_are_no_damage(tmp_path):
    job = ticking_job()
    job.processes[0].attributes["trace.limited"] = "last"
    folder = job.write(tmp_path, frame_size=40, frames_in_a_block=1,
                       alter=lambda _, sequence, payload: sequence > 3 and (0, payload))
    assert "only the last events" in pprof("timeline", folder, "--strict").stderr


def test_unknown_operations_are_skipped(tmp_path):
    job = Job(1)
    job.threads[0].raw(99, b"\3abc", 1)
    job.threads[0].mark("after", 2)
    assert only(log(job.write(tmp_path), "--strict"), event="mark")["time_s"] == 2


def test_the_index_is_stored_once_and_made_again_when_it_must(sample, tmp_path):
    expected, index = log(sample), sample / INDEX
    stored, made = index.read_bytes(), index.stat().st_ino
    assert log(sample) == expected and index.stat().st_ino == made
    other = sample_job(steps=2).write(tmp_path, "other")
    log(other)
    for content in (b"", stored[:-40], stored[:200] + b"?" + stored[201:],
                    (other / INDEX).read_bytes()):
        index.write_bytes(content)
        assert pprof("flat", sample, "--strict").stderr == ""
        assert log(sample, "--strict") == expected and index.read_bytes() == stored
    assert not list(sample.glob("*.tmp"))


def test_an_index_that_cannot_be_stored(sample):
    expected = log(sample)
    (sample / INDEX).unlink()
    (sample / INDEX).mkdir()
    assert log(sample, "--strict") == expected and not list(sample.glob("*.tmp"))


def test_no_index_is_stored_while_the_job_runs(tmp_path):
    job = ticking_job()
    job.processes[0].status = RUNNING
    folder = job.write(tmp_path)
    assert len(log(folder)) == 82 and not (folder / INDEX).exists()


def test_a_window_reads_only_its_frames_and_notices_later_damage(tmp_path):
    folder = ticking_job().write(tmp_path, frame_size=40, frames_in_a_block=99)
    expected = log(folder, "--from", 30)
    streams = folder / "host-node0.1.pmpi"
    whole = streams.read_bytes()
    streams.write_bytes(whole[:150] + b"?" + whole[151:])
    assert log(folder, "--from", 30, "--strict") == expected
    assert "after it was indexed" in pprof("log", folder, "--strict", status=1).stderr
    assert "is damaged" in pprof("log", folder, status=2).stderr
    streams.write_bytes(whole)
    assert log(folder, "--from", 30, "--strict") == expected


def test_a_copy_that_has_now_finished_is_read_whole(tmp_path):
    folder = ticking_job().write(tmp_path, frame_size=40, frames_in_a_block=5)
    streams = folder / "host-node0.1.pmpi"
    whole = streams.read_bytes()
    os.truncate(streams, len(whole) - 12)
    assert len(log(folder)) < 82
    streams.write_bytes(whole)
    assert len(log(folder, "--strict")) == 82


def test_values_that_are_not_finite_leave_json_valid(tmp_path):
    job = Job(1)
    thread, = job.threads
    with thread.call("work", 0, 5):
        for at, value in enumerate([math.nan, -math.inf, 2.5], 1):
            thread.value("residual", value, at)
    text = pprof("log", "--kind", "value", "--format", "json", job.write(tmp_path)).stdout
    assert [row["value"] for row in json.loads(text)] == [None, None, 2.5]
