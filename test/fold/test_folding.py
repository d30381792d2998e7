"""`pprof fold` on planted samples."""
import re
import subprocess
from dataclasses import replace

import pytest
from pytest import approx

from support.build import PPROF
from support.commands import only, pprof, table, where
from support.planted_phases import THREE, Phase, frames, phases_then_allreduce, sampled_run
from support.planted_samples import DRAM, L1, LOAD, STORE
from support.planted_trace import Job

PLANTED = [("advect", 0, 0.2, 1e9), ("solve", 0.2, 0.7, 3e9), ("update", 0.7, 1, 0.5e9)]
LIBM = "/usr/lib/libm.so.6"


def scaled(factor, phases=THREE):
    return [replace(phase, ms=phase.ms * factor) for phase in phases]


def assert_planted(*arguments):
    rows = [row for row in table("fold", "--by", "phase", *arguments)
            if row["function"] != "MPI_Allreduce"]
    assert [(row["function"], row["from"], row["to"], row["rate_work"]) for row in rows] == [
        (function, approx(start, abs=0.02), approx(end, abs=0.02), approx(rate, rel=0.05))
        for function, start, end, rate in PLANTED]
    return rows


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    """0.6 samples in an iteration of 2 ms."""
    return sampled_run(tmp_path_factory.mktemp("three"), ranks=2)


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("options", [{}, {"count": 520}, {"jitter": 0.04}, {"noise": 0.1}],
                         ids=["plain", "300-samples", "uneven", "interrupted"])
def test_boundaries_within_two_percent_and_rates_within_five(tmp_path, options, seed):
    rows = assert_planted(sampled_run(tmp_path, seed=seed, **options))
    assert [f"{row['file']}:{row['line']}" for row in rows] == ["app.c:11", "app.c:22", "app.c:33"]
    assert sum(row["duration_s"] for row in rows) == approx(0.002, rel=0.01)


def test_each_position_has_its_function_and_rates(three):
    rows = table("fold", three, 1)
    assert list(rows[0])[:6] == ["rank", "position", "function", "share", "rate_cpu_time",
                                 "rate_work"]
    assert [row["position"] for row in rows] == approx([(i + 0.5) / 100 for i in range(100)])
    for function, start, end, rate in PLANTED:
        for row in rows[round(100 * start) + 2:round(100 * end) - 2]:
            assert (row["rank"], row["function"], row["caller"]) == (1, function, "main")
            assert row["share"] > 0.9
            assert (row["rate_work"], row["rate_cpu_time"]) == approx((rate, 1), rel=0.05)
    assert len(table("fold", "--points", 7, three)) == 2 * 7


@pytest.mark.parametrize("factor, count, keeps_time", [(0.1, 8000, False), (0.5, 2000, False),
                                                       (0.5, 2000, True)])
def test_the_time_that_samples_take_is_left_out(tmp_path, factor, count, keeps_time):
    run = sampled_run(tmp_path, phases_then_allreduce(scaled(factor)), count=count, hz=400,
                      stall_ms=0.05, keeps_time=keeps_time)
    rows = assert_planted(run)
    assert sum(row["samples"] for row in rows) > 0.9 * count * 0.002 * factor * 400
    assert table("iterations", run)[0]["modes"] == 1
    assert only(table("bursts", run), cluster=1)["bursts"] > 0.98 * count


def test_waits_for_a_core_are_left_out(tmp_path):
    def prepare(planter):
        places.append(planter.variable("grid", 4096))

    def touch(planter, thread, at, progress):
        planter.access(thread, at, places[0])

    places, phases = [], [THREE[0], replace(THREE[1], touch=touch), THREE[2]]
    run = sampled_run(tmp_path, phases_then_allreduce(phases), prepare=prepare, stall_ms=0.001,
                      switches="forced")
    rows = assert_planted(run)
    assert [row["object"] for row in rows] == ["", "grid", ""]
    assert sum(row["duration_s"] for row in rows) == approx(0.002, rel=0.01)
    assert sum(row["samples"] for row in rows) > 550
    loop, = table("iterations", run)
    assert loop["modes"] == 1 and loop["mean_s"] > 0.004
    assert only(table("bursts", run), cluster=1)["bursts"] > 980
    for report in ("fold", "iterations", "bursts"):
        assert "wait for a core" in pprof(report, run).stderr


def test_sleeps_are_no_waits_for_a_core(tmp_path):
    run = sampled_run(tmp_path, stall_ms=0.001, switches="voluntary")
    assert table("iterations", run)[0]["modes"] > 2
    assert "wait for a core" not in pprof("fold", run).stderr


def test_a_program_that_keeps_to_the_clock_is_folded_by_it(tmp_path):
    def step(script, number):
        for phase in THREE:
            lost = script.random.uniform(0.1, 0.3) if script.random.random() < 0.1 else 0
            script.run(replace(phase, ms=phase.ms - lost))
            script.now += lost / 1000
            script.switch_count += lost > 0
        script.call("MPI_Allreduce")

    run = sampled_run(tmp_path, step, stall_ms=0.001)
    assert table("fold", "--by", "mode", run)[0]["instances"] > 980
    assert_planted(run)


def test_such_a_program_is_folded_where_it_did_not_wait(tmp_path):
    def step(script, number):
        victim = script.random.randrange(4)
        for index, phase in enumerate(THREE):
            script.run(replace(phase, ms=phase.ms - 0.3) if index == victim else phase)
            script.now += 0.004 * (index == victim)
            script.switch_count += index == victim
        script.call("MPI_Allreduce")

    run = sampled_run(tmp_path, step, count=2400, stall_ms=0.001)
    assert_planted(run)
    assert "one that did not wait" in pprof("fold", run).stderr


def test_a_rate_alone_makes_a_boundary(tmp_path):
    phases = [replace(phase, stack=frames("sweep")) for phase in THREE]
    rows = table("fold", "--by", "phase", sampled_run(tmp_path, phases_then_allreduce(phases)))
    assert [(row["to"], row["rate_work"]) for row in rows] == [
        (approx(end, abs=0.02), approx(rate, rel=0.05)) for _, _, end, rate in PLANTED]


def test_lines_alone_make_a_boundary(tmp_path):
    phases = [Phase(frames("sweep", line=line), 1, 1e9) for line in (5, 9)]
    rows = table("fold", "--by", "phase", sampled_run(tmp_path, phases_then_allreduce(phases)))
    assert [(row["line"], row["to"]) for row in rows] == [(5, approx(0.5, abs=0.02)), (9, 1)]


def test_sleep_the_kernel_and_mpi_are_phases(tmp_path):
    def step(script, number):
        script.run(Phase(frames("solve"), 0.5, 1e9))
        script.run(Phase(None, 0.5))
        script.run(Phase(frames("update"), 0.5, 1e9))
        script.advance(0.0005, 0)
        script.due += 0.0005
        script.run(Phase(frames("finish"), 0.25, 1e9))
        script.call("MPI_Allreduce", 0.25)

    run = sampled_run(tmp_path, step, count=1500)
    rows = table("fold", "--by", "phase", run)
    assert [row["function"] for row in rows] == ["solve", "", "update", "[kernel]", "finish",
                                                 "MPI_Allreduce"]
    assert [row["to"] for row in rows] == approx([0.2, 0.4, 0.6, 0.8, 0.9, 1], abs=0.02)
    assert [row["rate_cpu_time"] for row in rows] == approx([1, 0, 1, 1, 1, 1], abs=0.05)
    assert "(not running)" in pprof("fold", run).stdout


def test_libraries_count_for_their_callers(tmp_path):
    sort = ("void std::sort<int*>(int*, int*)", "/usr/include/c++/12/algorithm", 4)
    phases = [Phase((*frames("source", line=7), ("sin", "s_sin.c", 1, LIBM)), 1),
              Phase((*frames("order", line=8), sort), 1)]
    run = sampled_run(tmp_path, phases_then_allreduce(phases))
    assert [(row["function"], row["line"], row["callee"])
            for row in table("fold", "--by", "phase", run)] == [("source", 7, "sin"),
                                                                ("order", 8, sort[0])]
    assert [row["function"] for row in table("fold", "--by", "phase", "--inlined", run)] == [
        "sin", sort[0]]


def test_modes_are_folded_apart_and_outliers_dropped(tmp_path):
    def step(script, number):
        if number % 4 == 1:
            script.run(Phase(frames("rebuild"), 4, 2e9))
        if number % 400 == 202:
            script.run(Phase(frames("checkpoint"), 20 + number / 20))
        phases_then_allreduce()(script, number)

    run = sampled_run(tmp_path, step, count=1201)
    assert [(row["instances"], row["duration_s"])
            for row in table("fold", "--by", "mode", run)] == [
        (approx(897, abs=15), approx(0.002, rel=0.01)),
        (approx(300, abs=8), approx(0.006, rel=0.01))]
    assert_planted(run)
    assert "--mode N takes another" in pprof("fold", run).stderr
    first = table("fold", "--by", "phase", "--mode", 2, run)[0]
    assert (first["function"], first["to"]) == ("rebuild", approx(4 / 6, abs=0.02))
    assert where(table("samples", run), function="checkpoint")
    for mode in (1, 2):
        folded = table("fold", "--by", "sample", "--mode", mode, run)
        assert folded and not where(folded, function="checkpoint")
    assert "no mode 3, only 2" in pprof("fold", "--mode", 3, run, status=2).stderr


def test_a_timer_and_a_cluster(tmp_path):
    def step(script, number):
        script.run(Phase(frames("pack"), 0.5, 1e8))
        script.call("MPI_Sendrecv")
        script.enter("kernel")
        for phase in THREE:
            script.run(phase)
        script.leave()
        script.call("MPI_Allreduce")

    run = sampled_run(tmp_path, step)
    assert_planted("--region", "kernel", run)
    assert_planted("--region", "k*l", run)
    assert_planted("--cluster", 1, run)
    assert only(table("fold", "--by", "phase", "--cluster", 2, run))["function"] == "pack"
    for words, said in ((["--region", "kernal"], "did you mean 'kernel'"),
                        (["--cluster", 9], "there is no cluster 9"),
                        (["--cluster", 1, "--region", "kernel"], "give one of them")):
        assert said in pprof("fold", *words, run, status=2).stderr


def test_a_loop_without_calls_is_found_in_the_samples(tmp_path):
    def step(script, number):
        for phase in THREE:
            script.run(phase)

    run = sampled_run(tmp_path, step, count=3000, mpi=False, jitter=0.002)
    loop, = table("iterations", run)
    assert (loop["source"], loop["period_s"]) == ("samples", approx(0.002, rel=0.005))
    assert (loop["from_s"], loop["to_s"]) == approx((0.1, 6.1), abs=0.03)
    rows = table("fold", "--points", 20, run)
    assert [(rows[i]["function"], rows[i]["rate_work"]) for i in (2, 9, 17)] == [
        (function, approx(rate, rel=0.1)) for function, _, _, rate in PLANTED]


@pytest.mark.parametrize("count, status", [(30, 2), (300, 0)])
def test_too_few_samples_are_counted_out(tmp_path, count, status):
    said = pprof("fold", sampled_run(tmp_path, count=count), status=status).stderr
    have, more, factor = re.search(
        r"has (\d+) samples.*; (\d+) more are needed.*run ([\d.]+) times", said).groups()
    assert (int(have), int(have) + int(more)) == (approx(0.6 * count, rel=0.2), 300)
    assert float(factor) == approx(300 / int(have), abs=0.1)


@pytest.mark.parametrize("count", [500, 1000])
def test_the_advice_allows_for_the_automatic_rate(tmp_path, count):
    run = sampled_run(tmp_path, count=count, hz=100,
                      prepare=lambda planter: planter.facts.update({"setting.sample-hz": "auto"}))
    have, factor, hz = map(float, re.search(
        r"has (\d+) samples.*run ([\d.]+) times as long, or with --sample=(\d+)",
        pprof("fold", run).stderr).groups())
    seconds = 0.002 * count + 0.19
    longer = factor * seconds
    samples = 100 * min(longer, 4) + 50 * max(longer - 4, 0)
    assert have * samples / (100 * seconds) == approx(307, abs=8)
    assert 300 <= have * hz / 100 < 300 + have


def test_a_run_without_samples_names_the_flag(tmp_path):
    job = Job(1)
    job.threads[0].end(1)
    assert "profrun --sample" in pprof("fold", job.write(tmp_path), status=2).stderr


def test_two_ranks_stand_side_by_side(three):
    text = pprof("fold", three).stdout
    assert "A. Rank 0" in text and "B. Rank 1" in text and "B takes 1.00 times" in text


def test_two_runs_stand_side_by_side(three, tmp_path):
    phases = [THREE[0], replace(THREE[1], ms=2, rate=1.5e9), THREE[2]]
    slow = sampled_run(tmp_path, phases_then_allreduce(phases), name="slow.prof")
    text = pprof("fold", three, slow, env={"COLUMNS": 160}).stdout
    assert "B takes 1.50 times as long as A" in text
    assert re.search(r"\n77\.5% .* update .* solve ", text)
    rows = where(table("fold", "--by", "phase", three, slow, 0), function="solve")
    assert [(row["run"], row["rate_work"]) for row in rows] == [
        (str(three), approx(3e9, rel=0.05)), (str(slow), approx(1.5e9, rel=0.05))]


def test_lost_output_of_two_runs_is_an_error(three):
    with open("/dev/full", "w") as nowhere:
        full = subprocess.run([PPROF, "fold", three, three], stdout=nowhere, stderr=subprocess.PIPE,
                              text=True)
    assert full.returncode == 2 and "No space left" in full.stderr


def test_addresses_by_object_level_and_cost(tmp_path):
    heap, size, places = 0x10000000, 1 << 20, {}

    def prepare(planter):
        places["grid"] = planter.variable("grid", size)
        planter.allocate(0, 0, heap, size, [("make_matrix", "app.c", 5)])

    def stream(planter, thread, at, progress):
        address = places["grid"] + int(progress * size)
        planter.access(thread, at, address, LOAD, L1, 5, accesses=1000)

    def gather(planter, thread, at, progress):
        planter.access(thread, at, heap + 64, LOAD, DRAM, 300, accesses=1000)
        planter.access(thread, at, places["grid"], STORE, accesses=500)

    phases = [replace(THREE[0], touch=stream), replace(THREE[1], touch=gather), THREE[2]]
    run = sampled_run(tmp_path, phases_then_allreduce(phases), prepare=prepare, jitter=0.001)
    rows = [row for row in table("fold", "--objects", run) if row["samples"] > 10]
    assert [(row["phase"], row["object"], row["access"], row["level"], row["cost"])
            for row in rows] == [(1, "grid", "load", "L1", 5),
                                 (2, "heap at make_matrix (app.c:5)", "load", "DRAM", 300),
                                 (2, "grid", "store", "", "")]
    assert [row["accesses"] for row in rows] == approx(
        [row["samples"] * period / 1000 for row, period in zip(rows, (1000, 1000, 500))], rel=0.02)
    for row in where(table("fold", "--by", "address", run), level="L1"):
        assert row["offset"] / size == approx(row["position"] / 0.2, abs=0.01)
