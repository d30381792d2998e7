"""What the runtime records of timers and threads, by a second reader."""
import time

import pytest

from support.build import PROFRUN, has
from support.commands import only, pprof, run, table
from support.jobs import started, victim
from support.mpi import PROF, compile_serial, messages
from support.recorded_trace import assert_trace_agrees, events_of, names_in, read_trace


@pytest.fixture
def traced(tmp_path):
    def trace(case, *flags, **options):
        program = compile_serial("tracing/steps.c", *PROF)
        return run(PROFRUN, "--trace", *flags, program, case, cwd=tmp_path, **options)
    return trace


def size_of(folder):
    return sum(path.stat().st_size for path in folder.glob("*.prof/host-*"))


@pytest.mark.parametrize("flags", [[], ["--counters", "cpu_time"], ["--no-cycle-counter"]], ids=str)
@pytest.mark.parametrize("case", ["nested", "paused", "threads"])
def test_the_trace_gives_back_the_profile(case, flags, traced, tmp_path):
    assert messages(traced(case, *flags)) == []
    assert_trace_agrees(tmp_path)


def test_values_and_counts(traced, tmp_path):
    traced("nested")
    trace = read_trace(tmp_path)
    assert [(event.text, event.value) for event in events_of(trace, "value")] == [
        ("residual", 1 / step) for step in range(1, 6)]
    assert [(event.node.name, event.amount) for event in events_of(trace, "count")] == \
        [("step", -7)] * 5


def test_a_long_trace_is_small_and_marks_its_flushes(traced, tmp_path):
    traced("many")
    trace = assert_trace_agrees(tmp_path)
    assert size_of(tmp_path) < 3 * 500000
    [flush] = events_of(trace, "flush")
    assert flush.ticks > 0 and flush.node.name == ".application"
    assert len(events_of(trace, "frame")) > size_of(tmp_path) / 17000


def test_a_killed_process_is_traced_to_its_last_step(traced, tmp_path):
    traced("killed", status=-9)
    pprof(tmp_path)
    trace = assert_trace_agrees(tmp_path)
    assert events_of(trace, "enter")[-1].node.name == "dying"


def test_a_call_that_is_open_at_a_kill_is_not_too_short(traced, tmp_path):
    traced("killed", "--trace-min-duration=1s", status=-9)
    pprof(tmp_path)
    assert names_in(read_trace(tmp_path)) == {"dying": 1}


def test_timers_in_a_signal_handler_leave_the_trace_sound(traced, tmp_path):
    traced("interrupted")
    names = names_in(read_trace(tmp_path))
    assert names["pair"] == 200001 and names["inside"] == 300 * names["handler"]


def test_a_trace_that_cannot_be_written_stops_and_spares_the_profile(tmp_path):
    result = run("bash", "-c", 'ulimit -f 600; exec "$@"', "bash", PROFRUN, "--trace", "-o", "runs",
                 "--no-recovery", compile_serial("tracing/steps.c", *PROF), "many", cwd=tmp_path)
    assert "cannot write the trace" in messages(result)[0]
    assert only(table("flat", tmp_path), name="pair")["calls"] == 250000


@pytest.mark.parametrize("flags, expected", [
    (["--trace-exclude", "t?ny,step"], {"long": 5, "wrapper": 5}),
    (["--trace-include", "tiny"], {"tiny": 500}),
    (["--trace-groups", "-small"], {"step": 5, "long": 5, "wrapper": 5}),
    (["--trace-groups", "SMALL"], {"tiny": 500}),
    (["--trace-min-duration", "19ms"], {"step": 5, "long": 5}),
    (["--trace-min-duration", "19ms", "--counters", "cpu_time"], {"step": 5, "long": 5}),
    (["--trace-ranks", "1-3"], {}), (["--trace-on-request"], {})], ids=str)
def test_a_filter_leaves_the_profile_whole(flags, expected, traced, tmp_path):
    traced("nested", *flags)
    assert names_in(read_trace(tmp_path)) == expected
    assert only(table("flat", tmp_path), name="tiny")["calls"] == 500


def test_a_window_of_time(traced, tmp_path):
    traced("nested", "--trace-from", "0.03", "--trace-to=70ms")
    trace = read_trace(tmp_path)
    process = trace.ranks[0]
    begin, end = ((event.tick - process.last_tick + process.wall) / process.ticks_per_second
                  for event in events_of(trace, "position"))
    assert (begin, end) == pytest.approx((0.03, 0.07), abs=1e-4)
    assert names_in(trace)["long"] <= 2


def test_the_program_switches_and_marks(traced, tmp_path):
    traced("switched")
    trace = read_trace(tmp_path)
    assert set(names_in(trace)) == {"before", "around", "after"}
    [mark] = events_of(trace, "mark")
    assert (mark.text, mark.node.name) == ('a "mark"', "begun unseen")


def test_a_config_file_marks_frames(traced, tmp_path):
    (tmp_path / "settings").write_text("trace-mark = step\ntrace-limit = 0.5 GiB\n")
    traced("nested", "--config", "settings")
    trace = assert_trace_agrees(tmp_path)
    assert [event.text for event in events_of(trace, "mark")] == ["step"] * 5
    assert trace.keys["setting.trace-limit"] == "512M"


def test_control_switches_and_marks(tmp_path):
    with started(PROFRUN, "--trace", "--trace-on-request", victim(), "tick", cwd=tmp_path):
        for words in (["trace-on"], ["--mark", "look here"], ["trace-off"]):
            time.sleep(0.05)
            pprof("control", *words, tmp_path)
    pprof(tmp_path)
    trace = read_trace(tmp_path)
    assert [event.text for event in events_of(trace, "mark")] == ["look here"]
    assert 0 < names_in(trace)["tick"] < only(table("flat", tmp_path), name="tick")["calls"]


@pytest.mark.parametrize("flags, kept", [([], "first"), (["--trace-latest"], "last")])
def test_the_size_bound(flags, kept, traced, tmp_path):
    [warning] = messages(traced("many", "--trace-limit", "256K", *flags))
    trace = read_trace(tmp_path)
    assert "--trace-limit" in warning and trace.ranks[0].attributes["trace.limited"] == kept
    assert set(names_in(trace)) == {kept, "pair"}
    assert 180 << 10 < size_of(tmp_path) < 260 << 10
    assert only(table("flat", tmp_path), name="pair")["calls"] == 250000


@pytest.mark.parametrize("flag", ["--trace-limit=12", "--trace-from=soon", "--trace-ranks=3-1"])
def test_a_wrong_value_is_refused(flag, traced):
    assert "it must be" in traced("nested", flag, status=2).stderr


def test_pthreads_fork_and_join(traced, tmp_path):
    traced("threads", "--threads")
    trace = assert_trace_agrees(tmp_path)
    order = sorted(events_of(trace, "thread"), key=lambda event: event.tick)
    for action in range(4):
        assert [event.identity for event in order if event.action == action] == \
            [event.identity for event in order if event.action == 0]
    assert len(order) == 6 * 4


@pytest.mark.skipif(not has("OMPT"), reason="this build lacks OMPT")
def test_openmp_regions_fork_and_join(tmp_path):
    program = compile_serial("tracing/regions.c", "-fopenmp")
    run(PROFRUN, "--trace", "--llvm-openmp", program, cwd=tmp_path)
    trace = assert_trace_agrees(tmp_path)
    in_regions = [event.action for event in events_of(trace, "thread") if event.node.parent]
    assert [in_regions.count(action) for action in range(5)] == [3, 3, 3, 3, 6]
