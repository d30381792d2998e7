"""`pprof bursts` on planted and imported traces."""
import pytest
from pytest import approx

from support.commands import only, pprof, table, where
from support.outside import outside_data
from support.planted_loops import Script, planted
from support.planted_trace import Job


def clusters(rows):
    return [row for row in rows if row["cluster"] != ""]


def two_modes(short, long):
    def step(script, number):
        script.compute(long if script.random.random() < 0.4 else short)
        script.halo()
    return step


@pytest.mark.parametrize("long, jitter, noise", [(6, 0.01, 0), (2.6, 0.03, 0), (6, 0.12, 0),
                                                 (6, 0.02, 0.02)])
def test_two_modes_are_two_clusters(tmp_path, long, jitter, noise):
    run = planted(tmp_path, two_modes(2, long), count=300, jitter=jitter, noise=noise)
    for rank in (0, 1):
        found = clusters(where(table("bursts", run), rank=rank))
        assert sorted(row["mean_s"] for row in found) == approx([0.002, long / 1000], rel=0.03)
        assert sum(row["bursts"] for row in found) == approx(300, rel=0.1 if noise else 0.02)
        assert {(row["after"], row["before"]) for row in found} == {("MPI_Waitall", "MPI_Irecv")}


@pytest.mark.parametrize("count", [20, 400])
def test_a_wide_spread_is_one_cluster(tmp_path, count):
    def step(script, number):
        script.compute(script.random.uniform(20, 40))
        script.call("MPI_Barrier")

    found = table("bursts", "--total", planted(tmp_path, step, count=count))[0]
    assert found["bursts"] == approx(2 * count, abs=2)


def test_every_burst_is_counted_once(tmp_path):
    run = planted(tmp_path, two_modes(2, 6), count=40)
    each = table("bursts", "--by", "burst", run, 1)
    assert len(each) == 300 + 5 * 40 + 2
    mpi_s = sum(row["time_s"] for row in table("mpi", run, 1))
    whole_s = only(table("flat", run, 1), name=".application")["incl_s"]
    assert sum(row["duration_s"] for row in each) == approx(whole_s - mpi_s - 0.002, abs=5e-5)
    for grouping in ("cluster", "histogram"):
        rows = table("bursts", "--by", grouping, run, 1)
        assert sum(row["bursts"] for row in rows) == len(each)
    for row in table("bursts", "--by", "histogram", run, 1):
        assert row["low"] <= row["time_s"] / row["bursts"] <= row["high"]
    assert len(table("bursts", "--by", "burst", "-n", 7, run)) == 7


def test_a_window_keeps_whole_bursts(tmp_path):
    run = planted(tmp_path, two_modes(2, 6), count=40)
    inside = [row["start_s"] for row in table("bursts", "--by", "burst", run, 0)
              if row["start_s"] >= 0.1 and row["start_s"] + row["duration_s"] <= 0.15]
    rows = table("bursts", "--by", "burst", "--from", 0.1, "--to", 0.15, run, 0)
    assert [row["start_s"] for row in rows] == inside != []


def test_counters_part_bursts_of_one_length(tmp_path):
    job = Job(1)
    job.processes[0].counters = {"PAPI_TOT_INS": 0, "PAPI_TOT_CYC": 0}
    script, instructions, cycles = Script(job.threads[0]), 0, 0
    for number in range(101):
        start = script.now
        script.compute(1)
        cycles += round((script.now - start) * 2.5e9)
        instructions += 5_000_000 if number % 4 else 1_250_000
        script.thread.counters([instructions, cycles], script.now)
        script.call("MPI_Barrier")
    run = job.write(tmp_path)
    assert [(row["bursts"], row["instructions"], row["ipc"], row["frequency_hz"])
            for row in table("bursts", run)] == [
        (75, 5e6, approx(2, rel=0.01), approx(2.5e9, rel=1e-3)),
        (25, 1.25e6, approx(0.5, rel=0.01), approx(2.5e9, rel=1e-3))]
    cells = table("bursts", "--by", "density", run)
    assert {row["y_metric"] for row in cells} == {"ipc"}
    assert sum(row["bursts"] for row in where(cells, cluster=2)) == 25
    text = pprof("bursts", run).stdout
    assert all(f"by their {what}" in text for what in ("duration", "instructions", "clock"))


def test_openmp_workers_compute_only_inside_regions(tmp_path):
    job = Job(1)
    for thread in (job.threads[0], job.processes[0].new_thread()):
        for start in range(1, 31):
            with thread.call("omp parallel", start, start + 0.75, group="OPENMP"):
                thread.timer("omp barrier", start + 0.5, start + 0.75, group="OPENMP|WAIT")
    rows = table("bursts", "--by", "burst", job.write(tmp_path))
    assert [row["duration_s"] for row in where(rows, thread=1)] == [0.5] * 30
    assert [row["duration_s"] for row in where(rows, thread=0)] == [0.5, 0.25] * 29 + [0.5]


def test_timers_bound_bursts_where_nothing_else_does(tmp_path):
    run = planted(tmp_path, lambda script, i: script.timer("step", 1 + i % 2), ranks=1, mpi=False)
    assert [row["bursts"] for row in table("bursts", run)] == [100, 100]
    assert "between two starts or stops of timers" in pprof("bursts", run).stderr


def test_many_ranks_are_added_up_for_people(tmp_path):
    run = planted(tmp_path, two_modes(2, 6), count=5, ranks=40)
    result = pprof("bursts", run, env={"COLUMNS": 60})
    assert "All 40 ranks" in result.stdout and "38-39" in result.stdout
    assert "Rank 0" not in result.stdout and "name one to see it" in result.stderr


def test_a_paraver_trace_against_its_profile():
    trace = outside_data("paraver") / "epoch_2proc.prv.gz"
    rows = table("bursts", trace, 0)
    root = only(table("flat", trace, 0), name=".application")
    assert sum(row["time_s"] for row in rows) == approx(root["excl_s"], rel=0.04)
    assert sum(row["bursts"] * row["instructions"] for row in rows) == approx(
        root["excl_PAPI_TOT_INS"], rel=0.01)
    assert (rows[0]["bursts"], rows[0]["frequency_hz"]) == (10, approx(2.1e9, rel=0.01))
