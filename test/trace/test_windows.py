"""Reports on a window of a trace, against planted times."""
import random
from collections import Counter

import pytest

from support.build import PPROF
from support.commands import only, pprof, table, where
from support.mpi import each_mpi
from support.planted import Rank, root, write_run
from support.planted_trace import Job
from support.sample_trace import sample_job

approx = pytest.approx


def window(report, folder, start, end):
    return table(*report.split(), folder, "--from", start, "--to", end)


def test_time_is_cut_at_the_edges_and_a_call_counts_where_it_begins(sample):
    rows = where(window("callpath", sample, 5, 15), rank=0)
    assert {row["path"].rpartition(" ")[2]: (row["calls"], row["excl_s"], row["incl_s"])
            for row in rows} == {".application": (1, 0, 10), "step": (1, 1, 10), "work": (1, 6, 6),
                                 "MPI_Send": (1, 1, 1), "MPI_Allreduce": (1, 2, 2)}
    work = only(window("flat", sample, 3, 4), rank=0, name="work")
    assert (work["calls"], work["excl_s"]) == (0, 1)


def test_counters_are_shared_out_by_time(sample):
    work = only(window("flat", sample, 3, 4.5), rank=0, name="work")
    assert (work["excl_cycles"], work["excl_cells"]) == (150, 5)
    work = only(window("flat", sample, 16, 23), rank=0, name="work")
    assert work["excl_cycles"] == 300


def test_messages_files_and_values(sample):
    assert [(row["src"], row["dst"], row["messages"], row["bytes"])
            for row in window("comm", sample, 8, 28)] == [(0, 1, 2, 1600)]
    [event] = window("events", sample, 10, 30)
    assert (event["name"], event["count"], event["mean"]) == ("residual", 2, 2.5)
    [row] = window("io", sample, 10, 20.5)
    assert (row["file"], row["calls"], row["time_s"], row["bytes"]) == ("out.dat", 1, 2.5, 4096)


def test_durations_are_of_whole_calls(sample):
    wait = only(window("mpi", sample, 8, 20), name="MPI_Wait")
    assert (wait["calls"], wait["time_s"], wait["min_s"], wait["max_s"]) == (1, 4, 3, 3)


def test_a_receive_is_charged_to_a_post_long_before_the_window(tmp_path):
    job = Job(1)
    [thread], helper = job.threads, job.processes[0].new_thread()
    with helper.call("MPI_Irecv", 0, 1):
        request = helper.post()
    for step in range(1, 200):
        helper.timer("work", step, step + 1)
    with thread.call("MPI_Wait", 200, 201):
        thread.receive(0, size=64, request=request)
    rows = window("mpi", job.write(tmp_path, frame_size=30), 199.5, 300)
    assert {row["name"]: row["bytes_recv"] for row in rows} == {"MPI_Wait": 0, "MPI_Irecv": 64}


def test_efficiency_covers_the_window_within_the_span(sample):
    values = {row["metric"]: row["value"] for row in window("efficiency", sample, 1, 12)}
    assert values.pop("serialisation") * values.pop("transfer") == approx(0.7)
    assert values == approx({"parallel": 0.5, "load_balance": 5 / 7, "communication": 0.7})


def test_windows_add_up(tmp_path):
    folder = sample_job(steps=12).write(tmp_path, frame_size=50)
    chooser = random.Random(7)
    edges = sorted({0, 123, *(chooser.randrange(1, 246) / 2 for _ in range(9))})

    def sums(start, end):
        found = Counter()
        for report, columns in (("flat", ("calls", "excl_s", "excl_cycles", "excl_cells")),
                                ("mpi", ("bytes_sent", "bytes_recv")),
                                ("io", ("calls", "time_s", "bytes"))):
            for row in window(report, folder, start, end):
                for column in columns if row["name"] != ".application" else ():
                    found[report, row["rank"], row["name"], column] += row.get(column) or 0
        return found

    whole = +sums(0, 123)
    assert sum(map(sums, edges, edges[1:]), Counter()) == whole
    assert whole["mpi", 1, "MPI_Irecv", "bytes_recv"] == 12 * 800


def test_a_filtered_timer_keeps_its_place_in_paths(tmp_path):
    job = Job(1)
    with job.threads[0].call("outer", 0, 9), job.threads[0].call("hidden", 1, 8, traced=False):
        job.threads[0].timer("inner", 2, 4)
    folder = job.write(tmp_path)
    assert [(row["path"], row["calls"], row["excl_s"]) for row in window("callpath", folder, 0, 9)
            ][1:] == [(".application => outer", 1, 7), (".application => outer => hidden", 0, 0),
                      (".application => outer => hidden => inner", 1, 2)]
    assert "is filtered" in pprof("flat", folder, "--from", 0).stderr


def test_what_the_reader_should_know(tmp_path):
    job = Job(3)
    first, second, _ = job.threads
    first.flush(1, 0.25)
    first.flush(2, 0.5)
    second.switch(False, 1)
    second.switch(True, 3)
    job.processes[0].attributes["trace.limited"] = "first"
    folder = job.write(tmp_path, end=4,
                       alter=lambda thread, _, payload: thread.process.rank < 2 and (0, payload))
    result = pprof("flat", folder, "--from", 0, "--strict")
    for words in ("750 ms in 2 flushes", "rank 0 reached its size bound", "rank 1 had tracing off",
                  "no events of rank 2"):
        assert words in result.stderr
    assert only(window("flat", folder, 0, 4), rank=1)["incl_s"] == 2
    assert "no events of rank 2" in pprof("flat", folder, 2, "--from", 0, status=2).stderr


@pytest.mark.parametrize("words, complaint", [
    ("flat --from 5 --to 5", "must be later"), ("flat --from 34", "lasts 33 s"),
    ("timeline --to soon", "number of seconds"), ("flat --from -1", "number of seconds"),
    ("estimate --from 1", "does not take --from"), ("log --kind sent", "send, post")])
def test_wrong_usage(sample, words, complaint):
    assert complaint in pprof(*words.split(), sample, status=2).stderr


@pytest.mark.parametrize("words", ["flat --from 1", "--to 1", "timeline", "log"])
def test_a_run_without_a_trace(words, tmp_path):
    folder = write_run(tmp_path, [Rank(root(2))])
    assert "profrun --trace" in pprof(*words.split(), folder, status=2).stderr


def test_an_export_takes_both_meanings_of_to(sample):
    lines = pprof("export", "--to", 4, "--to", "folded", "--from", 3, "-o", "-", sample).stdout
    assert lines.splitlines() == [".application;step;work 2000000"]


REPORTS = ["", "flat", "callpath --total", "summary", "groups", "phases", "nodes", "mpi --sites",
           "nodes --by similarity", "comm", "io", "events", "efficiency", "info", "timeline",
           "log -n 300"]


@pytest.mark.parametrize("words", REPORTS)
def test_threads_do_not_change_a_report(large, words):
    one, several = (pprof(*words.split(), large[0], "--from", 0.3, "--to", 0.35, "-j", threads)
                    for threads in (1, 4))
    assert (one.stdout, one.stderr) == (several.stdout, several.stderr)


@each_mpi
def test_processes_do_not_change_a_report(mpi, large):
    words = ["mpi", large[0], "--from", 0.3, "--to", 0.5, "--format", "csv"]
    shared = mpi.run(3, PPROF, *words, "--verbose")
    assert shared.stdout == pprof(*words).stdout
    assert "process 2 did" in shared.stderr and "process 2 did 0" not in shared.stderr


def test_the_writer_and_a_window_agree_with_the_generator(large):
    folder, totals = large
    for words in ([], ["--from", 0]):
        rows = table("mpi", "--total", folder, *words)
        assert only(rows, name="MPI_Isend")["calls"] == totals["messages"]
        assert only(rows, name="MPI_Irecv")["bytes_recv"] == totals["bytes"]
    for report in ("callpath", "mpi", "comm"):
        assert table(report, folder) == table(report, folder, "--from", 0)
