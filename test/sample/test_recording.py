"""What `--sample` records, against times and counts that the programs planted."""
import bisect
import statistics

import pytest
from pytest import approx

from support.build import LIB, PROFRUN
from support.commands import only, pprof, run, table, where
from support.mpi import each_mpi, line_of, messages, runs_in
from support.recorded_samples import sample_records
from support.recorded_trace import names_in, read_trace
from support.reader import read_run
from support.sampled_programs import (CASES, cases, inclusive, need_perf_events, needs_symbols,
                                      plug_in, printed, sample, without_perf)

pytestmark = needs_symbols


def assert_times(folder, result, tolerance=0.15):
    rows = table("samples", folder)
    for function, seconds in printed(result).items():
        assert inclusive(rows, function) == approx(seconds, rel=tolerance)
    return rows


def test_functions_lines_and_timers(tmp_path):
    result = sample(tmp_path, cases(), "shares")
    rows = assert_times(tmp_path, result)
    assert rows[0]["function"] == "heavy"
    assert inclusive(rows, "through") == approx(inclusive(rows, "heavy"), rel=0.05)
    lines = table("samples", "--lines", tmp_path)
    assert lines[0]["line"] == line_of(CASES, "the loop") and "the loop" in lines[0]["source"]
    assert only(lines, line=line_of(CASES, "the call"))["incl_s"] == \
        approx(printed(result)["heavy"], rel=0.15)
    tree = table("samples", "--tree", tmp_path)
    assert only(tree, path=".application => solve => main => shares" + " => through" * 4
                + " => heavy")["incl_s"] == approx(printed(result)["heavy"], rel=0.15)
    assert only(tree, path=".application => solve")["calls"] == 1
    assert names_in(read_trace(tmp_path)) == {"solve": 1}


def test_intervals_are_jittered_around_the_rate(tmp_path):
    need_perf_events()
    sample(tmp_path, cases(), "shares", hz=1000)
    periods = [record.cpu / 1e6 for record in sample_records(read_run(tmp_path), "clock")]
    low, middle, high = statistics.quantiles(periods)
    assert (low, middle, high) == approx((0.75, 1, 1.25), abs=0.15)
    delays = [record.nanoseconds for record in sample_records(read_run(tmp_path), "delay")]
    assert len(delays) == approx(len(periods) / 4, rel=0.1) and 0 < statistics.median(delays) < 5e5


def test_the_automatic_rate_halves_and_times_stay_right(tmp_path):
    need_perf_events()
    result = sample(tmp_path, cases(), "past_the_first_rate", hz="auto")
    rows = assert_times(tmp_path, result, tolerance=0.05)
    counts = [only(rows, function=name)["incl_samples"] for name in ("light", "heavy")]
    assert counts == approx([400, 50], rel=0.25)
    assert only(table("info", tmp_path), key="setting.sample-hz")["value"] == "auto"


def test_a_program_with_the_period_of_the_samples(tmp_path):
    need_perf_events()
    sample(tmp_path, cases(), "periodic", hz=1000)
    rows = table("samples", tmp_path)
    assert inclusive(rows, "light") / inclusive(rows, "periodic") == approx(0.25, abs=0.08)


def test_time_in_system_calls_stays_with_their_caller(tmp_path):
    need_perf_events()
    rows = assert_times(tmp_path, sample(tmp_path, cases(), "in_kernel"))
    assert inclusive(rows, "read_noise") == approx(0.3, rel=0.3)
    assert inclusive(rows, "[kernel]") > 0.1


@pytest.mark.parametrize("how", ["profrun", "linked", "archive"])
def test_every_thread(tmp_path, how):
    if how == "profrun":
        sample(tmp_path, cases(), "threads")
    else:
        program = cases(f"{LIB}/libprof.a", "-ldl") if how == "archive" else cases()
        run(program, "threads", cwd=tmp_path, env={"PROFMPI_SAMPLE": "yes",
                                                   "PROFMPI_SAMPLE_HZ": 2000})
    rows = table("samples", tmp_path)
    # An archive cannot meet threads as they start, and finds them a little later.
    least = 0.02 if how == "archive" else 0.08
    assert least < inclusive(rows, "heavy", thread=1) < 0.12
    assert least < inclusive(rows, "light", thread=2, thread_name="untimed") < 0.12
    assert {row["thread"] for row in table("flat", tmp_path)} == {0, 1}


def test_workers_of_libgomp(tmp_path):
    sample(tmp_path, cases(), "openmp")
    assert len(where(table("samples", tmp_path), function="light")) == 3


def test_threads_that_are_briefer_than_a_period(tmp_path):
    need_perf_events()
    assert_times(tmp_path, sample(tmp_path, cases(), "brief_threads", hz=1000), 0.3)


def test_a_pause_has_no_samples(tmp_path):
    assert not where(assert_times(tmp_path, sample(tmp_path, cases(), "paused"), 0.25),
                     function="heavy")


def test_libraries_that_take_each_others_place(tmp_path):
    sample(tmp_path, cases(), "plug_ins", plug_in("first"), plug_in("other", share=3))
    rows = table("samples", tmp_path)
    assert (inclusive(rows, "first"), inclusive(rows, "other")) == approx((0.05, 0.15), abs=0.025)


def test_counters_lie_between_those_of_the_trace(tmp_path):
    need_perf_events()
    sample(tmp_path, cases(), "counted", flags=["--counters", "perf::PAGE-FAULTS"])
    recorded = read_trace(tmp_path)
    readings = [event for event in recorded.ranks[0].threads[0].trace if event.kind == "counters"]
    ticks, inside = [event.tick for event in readings], 0
    for record in sample_records(recorded, "clock"):
        after = bisect.bisect(ticks, record.tick)
        if record.node and record.counters:
            assert len(record.counters) == 2
            bounds = [(readings[after - 1].values[row], value, readings[after].values[row])
                      for row, value in record.counters.items()]
            assert all(before <= value <= later for before, value, later in bounds)
            inside += all(before < value < later for before, value, later in bounds)
    assert inside > 20


def test_the_implied_cpu_time_is_that_of_the_thread(tmp_path):
    result = sample(tmp_path, cases(), "shares")
    assert only(table("flat", tmp_path), name="solve")["incl_cpu_time"] == \
        approx(printed(result)["heavy"], abs=0.002)


@pytest.mark.parametrize("refused", [False, True])
def test_the_implied_cpu_time_leaves_out_brief_sleeps(tmp_path, refused):
    planted = printed(sample(tmp_path, cases(), "naps", prefix=[without_perf()] * refused))
    rows = table("flat", tmp_path)
    nap, work = only(rows, name="nap"), only(rows, name="work")
    assert nap["incl_cpu_time"] == approx(planted["nap"], abs=0.01) and nap["incl_s"] > 0.1
    assert work["incl_cpu_time"] == approx(planted["work"], abs=0.01)


def test_posix_timers_stand_in_with_a_note(tmp_path):
    result = sample(tmp_path, cases(), "shares", prefix=[without_perf()])
    [note] = messages(result)
    assert "POSIX timers" in note and "POSIX timers" in pprof("samples", tmp_path).stderr
    assert_times(tmp_path, result, 0.3)
    assert "perf events" in pprof("samples", "--objects", tmp_path, status=2).stderr


def test_a_killed_job_keeps_its_samples(tmp_path):
    assert_times(tmp_path, sample(tmp_path, cases(), "killed", hz=10000, status=-9), 0.2)


def test_the_bound_thins_the_samples_and_keeps_the_times(tmp_path):
    need_perf_events()
    result = sample(tmp_path, cases(), "longer", hz=20000, flags=["--trace-limit", "64K"])
    assert_times(tmp_path, result, 0.25)
    assert any("rate is halved" in line for line in messages(result))


def test_samples_without_a_trace(tmp_path):
    assert_times(tmp_path, sample(tmp_path, cases(), "shares", flags=["--no-sample-trace"]))
    assert "has no trace" in pprof("timeline", tmp_path, status=2).stderr


def test_a_run_reads_after_its_program_is_gone(tmp_path):
    need_perf_events()
    program = tmp_path / "program"
    program.write_bytes(cases().read_bytes())
    program.chmod(0o755)
    sample(tmp_path, program, "objects", hz=10000)
    pprof("pack", tmp_path)
    program.unlink()
    assert where(table("samples", "--objects", tmp_path), object="grid")
    assert where(table("samples", tmp_path), function="objects")


@each_mpi
def test_an_mpi_job_on_rank_zeros_settings(tmp_path, mpi):
    program = mpi.compile("../share/examples/stencil.c", "-O2", "-DPROF_DISABLE")
    mpi.launch("-n", 1, PROFRUN, "--sample=5000", program, ":", "-n", 1, PROFRUN, program,
               cwd=tmp_path)
    [folder] = runs_in(tmp_path)
    tree = table("samples", "--tree", folder)
    for rank in range(2):
        assert any(row["path"].startswith(".application => main => ")
                   for row in where(tree, rank=rank, kind="mpi"))
    assert names_in(read_trace(folder), rank=1)["MPI_Allreduce"] == 20
    pprof("samples", "--strict", "--from", 0.001, folder)
