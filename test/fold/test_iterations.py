"""`pprof iterations` on planted loops of many shapes."""
import pytest
from pytest import approx

from support.commands import only, pprof, table, where
from support.outside import outside_data
from support.planted_loops import Script, planted
from support.planted_phases import Phase, frames, sampled_run
from support.planted_trace import Job


def plain(s, i):
    s.compute(2)
    s.call("MPI_Allreduce")


def halo_in_the_middle(s, i):
    s.compute(0.5)
    s.halo()
    s.compute(1.5)


def two_exchanges(s, i):
    s.halo()
    s.compute(1)
    s.call("MPI_Allreduce")
    s.compute(1)
    s.call("MPI_Barrier")


def residual(s, i):
    s.compute(2)
    s.halo()
    if i % 10 == 9:
        s.compute(0.3)
        s.call("MPI_Allreduce")


def residual_from_the_same_site(s, i):
    s.compute(2)
    s.halo()
    s.call("MPI_Allreduce")
    if i % 10 == 9:
        s.call("MPI_Allreduce")


def rebuilds(s, i):
    if i % 12 == 5:
        s.compute(10)
        s.call("MPI_Alltoall")
    else:
        s.halo(0x3000)
    s.compute(2)
    for _ in range(3):
        s.call("MPI_Sendrecv")


def polls(s, i):
    s.call("MPI_Irecv")
    s.compute(0.4)
    count = s.random.randint(5, 60)
    for _ in range(count):
        s.compute(1.6 / count - 0.002)
        s.call("MPI_Test")


def probes_for_messages(s, i):
    s.compute(2)
    for _ in range(s.random.randint(1, 6)):
        for _ in range(s.random.randint(1, 4)):
            s.call("MPI_Iprobe", seconds=1e-7)
        s.call("MPI_Recv")
    s.call("MPI_Barrier")


def optional_calls(s, i):
    s.compute(2)
    for site in range(3):
        if s.random.random() < 0.5:
            s.call("MPI_Send", site)
    s.call("MPI_Barrier")


def inner_solver(s, i):
    s.halo()
    count = s.random.randint(8, 14)
    s.compute(2 - 0.042 * count)
    for _ in range(count):
        s.compute(0.04)
        s.call("MPI_Allreduce")


def one_site_in_bunches(s, i):
    s.compute(2)
    for _ in range(s.random.randint(2, 9)):
        s.call("MPI_Sendrecv")


def one_site_three_phases(s, i):
    for ms in (0.3, 1.1, 0.6):
        s.compute(ms)
        s.call("MPI_Barrier")


def spins_on_the_clock(s, i):
    for _ in range(40):
        s.compute(0.05)
        s.call("MPI_Wtime", seconds=3e-8)
    s.call("MPI_Allreduce")


def numbered_phases(s, i):
    s.thread.enter(f"step [{i}]", s.now, group="PHASE")
    plain(s, i)
    s.thread.leave(s.now)


def only_polls(s, i):
    s.compute(2)
    s.call("MPI_Iprobe")


SHAPES = [
    (plain, "MPI_Allreduce"), (halo_in_the_middle, "MPI_Waitall"), (two_exchanges, "MPI_Barrier"),
    (residual, "MPI_Waitall"), (residual_from_the_same_site, "MPI_Allreduce"),
    (rebuilds, "MPI_Sendrecv"), (polls, "MPI_Test"), (probes_for_messages, "MPI_Barrier"),
    (optional_calls, "MPI_Barrier"), (inner_solver, "MPI_Allreduce"),
    (one_site_in_bunches, "MPI_Sendrecv"), (one_site_three_phases, "MPI_Barrier"),
    (spins_on_the_clock, "MPI_Allreduce"), (numbered_phases, "MPI_Allreduce"),
    (only_polls, "MPI_Iprobe"),
]


@pytest.mark.parametrize("noise", [0, 0.08], ids=["quiet", "noisy"])
@pytest.mark.parametrize("step, last_call", SHAPES,
                         ids=lambda value: getattr(value, "__name__", ""))
def test_finds_the_step_and_its_last_call(tmp_path, step, last_call, noise):
    rows = table("iterations", planted(tmp_path, step, count=150, noise=noise))
    assert [row["rank"] for row in rows] == [0, 1]
    for row in rows:
        assert row["iterations"] == approx(149, abs=3)
        assert row["period_s"] == approx(0.002, rel=0.04)
        assert row["boundary"].split()[0] == last_call
        assert row["source"] == "calls"
        assert row["from_s"] > 0.08, "start-up is left out"


@pytest.mark.parametrize("swaps", [2, 4, 6])
def test_the_calls_show_the_step_where_the_times_do_not(tmp_path, swaps):
    def exchange(script, site):
        for _ in range(swaps):
            script.call("MPI_Send", site)
            script.call("MPI_Wait", site + 1, seconds=script.random.expovariate(500))

    def step(script, number):
        exchange(script, 0x4000 if number % 10 == 9 else 0x2000)
        script.compute(0.5)
        exchange(script, 0x3000)

    for row in table("iterations", planted(tmp_path, step)):
        assert (row["iterations"], row["calls"]) == (approx(199, abs=2), 4 * swaps)


def test_an_iteration_starts_where_the_last_call_returns(tmp_path):
    ends = []

    def step(script, number):
        two_exchanges(script, number)
        ends.append(script.now - 1e-7)

    rows = table("iterations", "--by", "iteration", planted(tmp_path, step, count=20, ranks=1))
    assert [row["start_s"] for row in rows] == approx(ends[:-1], abs=2e-9)
    assert [row["start_s"] + row["duration_s"] for row in rows] == approx(ends[1:], abs=2e-9)


def test_the_first_iteration_counts_if_a_call_opens_it(tmp_path):
    def step(script, number):
        if number == 0:
            script.call("MPI_Barrier")
        plain(script, number)

    assert table("iterations", planted(tmp_path, step, count=50))[0]["iterations"] == 50


def test_start_up_may_use_the_loops_call_site(tmp_path):
    def step(script, number):
        if number == 0:
            script.halo()
            script.compute(4)
            script.call("MPI_Comm_split")
        script.compute(1)
        script.call("MPI_Allreduce")
        script.compute(1)
        script.halo()

    row = table("iterations", planted(tmp_path, step, count=50))[0]
    assert row["boundary"].startswith("MPI_Waitall")
    assert (row["iterations"], row["max_s"]) == (50, approx(0.002, rel=0.06))


def test_nested_periods_are_listed_and_can_be_chosen(tmp_path):
    run = planted(tmp_path, residual)
    levels = table("iterations", "--by", "level", run, 0)
    assert [(row["period_s"], row["chosen"]) for row in levels] == [
        (approx(0.002, rel=0.03), "yes"), (approx(0.0204, rel=0.03), "")]
    outer = table("iterations", "--period", 0.02, run)[0]
    assert (outer["iterations"], outer["boundary"].split()[0]) == (19, "MPI_Allreduce")
    assert "--period SECONDS picks another" in pprof("iterations", run).stdout


def test_modes_and_outliers(tmp_path):
    def step(script, number):
        script.compute(40 if number == 77 else 6 if number % 3 == 1 else 2)
        script.call("MPI_Allreduce")

    run = planted(tmp_path, step, count=121, jitter=0.005)
    modes = table("iterations", "--by", "mode", run, 0)
    assert [(row["iterations"], row["period_s"]) for row in modes] == [
        (79, approx(0.002, rel=0.01)), (40, approx(0.006, rel=0.01))]
    assert table("iterations", run)[0]["outliers"] == 1
    assert only(table("iterations", "--by", "iteration", run, 0), iteration=77)["mode"] == ""


def test_one_rank_that_only_reads_the_clock(tmp_path):
    def step(script, number):
        for ms in (0.01, 0.002, *([8] if number % 10 == 3 else []), 0.02, 1.95, 0.01):
            script.compute(ms)
            script.call("MPI_Wtime", seconds=3e-8)
        if number % 10 == 0:
            script.call("MPI_Allreduce")

    row, = table("iterations", planted(tmp_path, step, ranks=1, noise=0.03))
    assert (row["iterations"], row["period_s"]) == (approx(199, abs=2), approx(0.002, rel=0.03))


def test_one_rank_that_waits_for_a_core(tmp_path):
    def step(script, number):
        for ms in (0.01, 0.002, *([4] if number % 10 == 3 else []), 0.02, 1.5, 0.3, 0.01):
            script.run(Phase(frames("solve"), ms))
            script.call("MPI_Wtime", 3e-5)
        if number % 10 == 3:
            script.call("MPI_Allreduce")

    run = sampled_run(tmp_path, step, count=200, hz=1000, stall_ms=0.001, switches="forced")
    assert table("iterations", run)[0]["iterations"] == approx(199, abs=2)


def test_timers_without_mpi(tmp_path):
    def step(script, number):
        script.timer("advect", 0.5)
        script.thread.enter("solve", script.now)
        for _ in range(30):
            script.timer("sweep", 0.05)
        script.thread.leave(script.now)

    row, = table("iterations", planted(tmp_path, step, count=60, ranks=1, mpi=False))
    assert (row["iterations"], row["source"], row["boundary"]) == (60, "timers", "advect")
    assert row["period_s"] == approx(0.002, rel=0.01)


def test_a_window_chooses_among_loops(tmp_path):
    def step(script, number):
        (two_exchanges if number < 100 else one_site_in_bunches)(script, number)

    run = planted(tmp_path, step, count=400)
    assert table("iterations", run)[0]["boundary"].startswith("MPI_Sendrecv")
    row, = table("iterations", run, "--from", 0.1, "--to", 0.2, 1)
    assert (row["rank"], row["boundary"].split()[0]) == (1, "MPI_Barrier")
    assert 0.1 <= row["from_s"] < 0.103 and 0.197 < row["to_s"] <= 0.2


def test_no_iteration_spans_a_gap(tmp_path):
    def step(script, number):
        if number in (20, 30):
            script.thread.switch(number == 30, script.now)
        plain(script, number)

    row = table("iterations", planted(tmp_path, step, count=60))[0]
    assert (row["iterations"], row["max_s"]) == (48, approx(0.002, rel=0.05))


def test_says_when_nothing_repeats(tmp_path):
    job = Job(2)
    Script(job.threads[0]).timer("once", 5)
    script = Script(job.threads[1])
    for number in range(10):
        plain(script, number)
    run = job.write(tmp_path)
    assert [row["rank"] for row in table("iterations", run)] == [1]
    assert "no iteration was found in rank 0" in pprof("iterations", run).stderr


@pytest.mark.parametrize("ranks, period", [(2, 0.845), (4, 0.435)])
def test_the_ten_steps_of_a_paraver_trace(ranks, period):
    rows = table("iterations", outside_data("paraver") / f"epoch_{ranks}proc.prv.gz")
    assert len(where(rows, boundary="MPI_Sendrecv")) == ranks
    for row in rows:
        assert (row["iterations"], row["period_s"]) == (approx(10, abs=1), approx(period, rel=0.06))


def test_an_otf2_trace():
    rows = table("iterations", outside_data("otf2") / "ping-pong")
    assert [(row["iterations"], row["boundary"]) for row in rows] == [
        (7, "MPI_Recv"), (7, "MPI_Send")]
