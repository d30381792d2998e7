"""`pprof diff` on planted runs."""
import json
import math
import random

import pytest

from support.commands import only, pprof, table
from support.compared_runs import plant, plant_heap, rank_of
from support.outside import outside_data
from support.planted import ABORTED, NANOSECONDS, Mpi, Rank, Timer, root


def values(rows, *columns):
    return {row["name"]: tuple(row[column] for column in columns) for row in rows}


def test_rows_come_by_the_size_of_their_change(tmp_path):
    a = plant(tmp_path, {"solve": 2, "setup": 4, "old": 0.5, "same": 1})
    b = plant(tmp_path, {"new": 0.25, "same": 1, "setup": 1, "solve": 3})
    rows = table("diff", a, b)
    assert list(rows[0])[:5] == ["name", "a_s", "b_s", "change_s", "ratio"]
    assert [list(row.values())[:6] for row in rows[:4]] == [
        ["setup", 4, 1, -3, 0.25, ""], ["solve", 2, 3, 1, 1.5, ""],
        ["old", 0.5, 0, -0.5, 0, "a"], ["new", 0, 0.25, 0.25, "", "b"]]
    assert table("diff", tmp_path) == table("diff", cwd=tmp_path) == rows
    assert table("diff", a, b, "--sort", "change", "-n", 1)[0]["name"] == "solve"
    text = pprof("diff", a, b).stdout
    assert "7.50 s in A, 5.25 s in B (-30.0%)" in text and "+1.00 s" in text


def test_two_ranks_in_the_order_given(tmp_path):
    run = plant(tmp_path, [rank_of({"work": seconds}) for seconds in (1, 2, 5)])
    assert only(table("diff", run, 2, 0), name="work")["change_s"] == -4
    assert only(table("diff", 0, 1, cwd=tmp_path), name="work")["change_s"] == 1
    assert only(table("diff", run, 0, 1, "vs", 2), name="work")["change_s"] == 3.5
    other = plant(tmp_path, {"work": 7}, 3)
    assert only(table("diff", run, other, 1), name="work")["change_s"] == 5
    assert only(table("diff", run, 2, "vs", other, 0), name="work")["change_s"] == 2


@pytest.mark.parametrize("threads", [1, 2])
def test_different_rank_counts(tmp_path, threads):
    a = plant(tmp_path, {"work": 8}, 2)
    b = plant(tmp_path, [rank_of({"work": 1, "odd": 4} if rank % 2 else {"work": rank + 1})
                         for rank in range(20)])
    expected = ("mean", (8, 5.5), 2), ("max", (8, 19), 4), ("sum", (16, 110), 40)
    for statistic, work, odd in expected:
        rows = values(table("diff", a, b, "--statistic", statistic, "-j", threads), "a_s", "b_s")
        assert rows["work"] == work and rows["odd"] == (0, odd)
    assert "A has 2 ranks and B has 20" in pprof("diff", a, b).stderr


def nested(sent, seconds, ranks):
    send = Mpi("MPI_Send", 1, calls=sent // 10, sent=sent, counts=(0, 0))
    inner = Timer("solve", 1 + seconds, [send], counts=(10 * seconds, 10**9 * seconds))
    tree = root(20, Timer("step", 10, [inner], counts=(500, (9 - seconds) * 10**9)),
                Timer("solve", 2, counts=(7, 10**9)), counts=(1000, 20 * 10**9))
    return [Rank(tree, counters={"PAPI_TOT_INS": 0, "cpu_time": NANOSECONDS},
                 io=[("f", "MPI_File_write", 1, 0, 3 * sent)])] * ranks


def test_paths_counters_calls_and_bytes(tmp_path):
    a, b = plant(tmp_path, nested(100, 3, 1)), plant(tmp_path, nested(300, 5, 9))

    def row(name, *options):
        return list(only(table("diff", a, b, *options), name=name).items())[1:3]

    assert row("solve") == [("a_s", 5), ("b_s", 7)]
    assert row("solve", "--inclusive") == [("a_s", 6), ("b_s", 8)]
    assert row(".application => step => solve", "--by", "path") == [("a_s", 3), ("b_s", 5)]
    assert row("solve", "--metric", "papi_tot_ins") == [("a_count", 37), ("b_count", 57)]
    assert row("step", "--metric", "cpu_time") == [("a_s", 6), ("b_s", 4)]
    assert row("step", "--metric", "cpu_time", "--inclusive") == [("a_s", 9), ("b_s", 9)]
    assert row("MPI_Send", "--metric", "calls") == [("a_count", 10), ("b_count", 30)]
    assert row("MPI_Send", "--metric", "bytes") == [("a_bytes", 100), ("b_bytes", 300)]
    assert row("MPI_File_write", "--metric", "io") == [("a_bytes", 300), ("b_bytes", 900)]
    assert [row["name"] for row in table("diff", a, b, "--group", "MPI")][0] == "MPI_Send"
    paths = json.loads(pprof("diff", a, b, "--by", "path", "--format", "json").stdout)
    assert [".application", "step", "solve"] in [row["name"] for row in paths]
    assert "did you mean 'cpu_time'" in pprof("diff", a, b, "--metric=cputime", status=2).stderr


def test_heap_outside_any_module_matches_at_any_address(tmp_path):
    a = plant_heap(tmp_path, [{0x7000: 1000}, {0x9000: 3000}])
    b = plant_heap(tmp_path, [{0x5000: 5000}])
    rows = table("diff", a, b, "--metric", "heap", status=0)
    assert values(rows, "a_bytes", "b_bytes", "ratio") == {"[unknown]": (2000, 5000, 2.5)}
    pprof("diff", a, b, "--metric", "heap", "--fail-above", 149, status=1)
    pprof("diff", a, b, "--metric", "heap", "--fail-above", 150)


@pytest.mark.parametrize("form, a, b", [
    ("tau", "callpath", "cpi"), ("otf2", "ping-pong/traces.otf2", "ping-pong-papi/traces.otf2"),
    ("paraver", "epoch_2proc.prv.gz", "epoch_4proc.prv.gz")])
def test_other_tools_files_against_their_own_summary(form, a, b):
    a, b = outside_data(form) / a, outside_data(form) / b
    rows = values(table("diff", a, b), "a_s", "b_s")
    for side, run in enumerate((a, b)):
        for timer in table("summary", run):
            assert rows[timer["name"]][side] == pytest.approx(timer["mean_s"])


def repeated(where, seconds, **others):
    return [plant(where, {"solve": value, **others}) for value in seconds]


def welch_p(a, b):
    """Of the logarithms, by Simpson's rule over Student's density."""
    a, b = ([math.log(value) for value in side] for side in (a, b))
    means = [sum(side) / len(side) for side in (a, b)]
    errors = [sum((x - mean) ** 2 for x in side) / (len(side) - 1) / len(side)
              for side, mean in zip((a, b), means)]
    t = abs(means[1] - means[0]) / math.sqrt(sum(errors))
    df = sum(errors) ** 2 / (errors[0] ** 2 / (len(a) - 1) + errors[1] ** 2 / (len(b) - 1))
    scale = math.gamma((df + 1) / 2) / math.gamma(df / 2) / math.sqrt(df * math.pi)
    steps = 4000
    area = sum((1 if i in (0, steps) else 4 if i % 2 else 2)
               * (1 + (t * i / steps) ** 2 / df) ** (-(df + 1) / 2) for i in range(steps + 1))
    return 1 - 2 * scale * area * t / steps / 3


@pytest.mark.parametrize("a, b, verdict", [
    ([10, 11, 12], [13, 15, 14, 18, 16], "more"), ([10, 14, 12, 9], [13, 11, 10], "noise"),
    ([20, 20.5, 19.5], [10, 10.25, 11], "less")])
def test_p_value_is_welchs(tmp_path, a, b, verdict):
    row = only(table("diff", *repeated(tmp_path, a), "vs", *repeated(tmp_path, b)), name="solve")
    assert row["p_value"] == pytest.approx(welch_p(a, b), rel=1e-6)
    assert row["verdict"] == verdict and row["a_s"] == pytest.approx(sum(a) / len(a))


def test_one_change_is_found_among_many_noisy_timers(tmp_path):
    noise = random.Random(1)
    for side, slowdown in (("a", 1), ("b", 1.3)):
        for _ in range(5):
            times = {f"t{i}": noise.gauss(1, 0.1) for i in range(200)}
            plant(tmp_path / side, {**times, "solve": noise.gauss(50, 1.5) * slowdown})
    rows = table("diff", "a", "b", "--all", cwd=tmp_path)
    assert [row["name"] for row in rows if row["verdict"] != "noise"] == ["solve"]
    assert "--all reads them all" in pprof("diff", "a", "b", cwd=tmp_path).stderr


def test_gate_names_what_tripped_it(tmp_path):
    a = plant(tmp_path, {"solve": 2, "rest": 8})
    b = plant(tmp_path, {"solve": 3, "rest": 7.5})
    result = pprof("diff", a, b, "--fail-above", "10%", status=1)
    assert result.stderr == ("pprof: --fail-above 10 failed: "
                             "solve grew by 50.0%, from 2.00 s to 3.00 s\n")
    rows = table("diff", a, b, "--fail-above", 10, status=1)
    assert [row["name"] for row in rows if row["gate"]] == ["solve"]
    assert "the total grew by 5.0%" in pprof("diff", a, b, "--fail-above", 4, status=1).stderr
    for options in (["50"], ["1000"], ["10", "--gate", "total"], ["10", "--ignore-below", "1.5"]):
        pprof("diff", a, b, "--fail-above", *options)
    pprof("diff", b, a, "--fail-above", 10)
    pprof("diff", a, a, "--fail-above", 0)


def test_gate_lists_ten_failures_and_counts_the_rest(tmp_path):
    a, b = (plant(tmp_path, {f"t\x1b{i}": seconds for i in range(12)}) for seconds in (1, 2))
    *listed, rest = pprof("diff", a, b, "--fail-above", 10, status=1).stderr.splitlines()
    assert len(listed) == 10 and listed[-1].startswith("pprof: --fail-above 10 failed: t\\x1b")
    assert rest == "pprof: and 3 more, marked in the column `gate`"


def test_gate_passes_jitter_but_not_a_small_timer_that_became_large(tmp_path):
    a = plant(tmp_path, {"solve": 1, "tiny": 0.0001, "small": 0.02, "MPI_Init": 0.2})
    jitter = plant(tmp_path, {"solve": 1, "tiny": 0.004, "small": 0.031, "MPI_Init": 0.9,
                              "new": 0.0001})
    assert "3 small rows grew" in pprof("diff", a, jitter, "--fail-above", 15).stderr
    pprof("diff", a, jitter, "--fail-above", 15, "--inclusive")
    pprof("diff", a, jitter, "--fail-above", 15, "--ignore-below", 0, status=1)
    grown = plant(tmp_path, {"solve": 1, "tiny": 0.05, "small": 0.02, "MPI_Init": 0.2})
    assert "tiny grew" in pprof("diff", a, grown, "--fail-above", 15, status=1).stderr
    brief, longer = plant(tmp_path, {"solve": 0.001}), plant(tmp_path, {"solve": 0.003})
    assert "too little to judge" in pprof("diff", brief, longer, "--fail-above", 15).stderr


def test_gate_allows_waiting_more_room_unless_runs_are_repeated(tmp_path):
    a, b = ([plant(tmp_path, {"solve": 9, "MPI_Wait": wait}) for wait in waits]
            for waits in ((1, 1.01), (1.4, 1.41)))
    pprof("diff", a[0], b[0], "--fail-above", 10)
    assert "MPI_Wait grew" in pprof("diff", a[0], b[0], "--fail-above", 5, status=1).stderr
    assert "MPI_Wait grew" in pprof("diff", *a, "vs", *b, "--fail-above", 10, status=1).stderr


def test_gate_with_repeats_needs_more_than_noise(tmp_path):
    baseline = repeated(tmp_path, [10, 12, 8, 10])
    noisy, slow = repeated(tmp_path, [9, 16, 11]), repeated(tmp_path, [19, 20, 21])
    assert "could be noise" in pprof("diff", *baseline, "vs", *noisy, "--fail-above", 5).stderr
    assert "(p = " in pprof("diff", *baseline, "vs", *slow, "--fail-above", 5, status=1).stderr
    pprof("diff", *baseline, "vs", noisy[2], "--fail-above", 5)
    pprof("diff", *baseline, "vs", slow[2], "--fail-above", 5, status=1)
    twice = pprof("diff", baseline[0], baseline[0], "vs", slow[0], "--format", "json")
    assert "counts once" in twice.stderr and json.loads(twice.stdout)[0]["p_value"] is None


def test_gate_fails_a_run_that_stopped_early(tmp_path):
    a = plant(tmp_path, {"solve": 10}, 2)
    for ranks in ([rank_of({"solve": 1}, status=ABORTED)] * 2, [rank_of({"solve": 1}), None]):
        b = plant(tmp_path, ranks)
        assert f"{b} is not complete" in pprof("diff", a, b, "--fail-above", 5, status=1).stderr
    pprof("diff", a, b)
    pprof("diff", a, b, "--strict", status=1)


@pytest.mark.parametrize("arguments, message", [
    ("a", "only one run"), ("a b a", "put `vs` between"), ("a vs", "on each side"),
    ("a nowhere", "No such file"), ("a 0 7", "there is no rank 7"),
    ("a b --fail-above -1", "from 0 up"), ("a b --fail-above nan", "from 0 up"),
    ("a b --metric heap", "profrun --heap"), ("a b --metric PAPI_L1_DCM", "profrun --counters"),
    ("a b --by site", "--metric heap"), ("a b --metric bytes --inclusive", "time and counters"),
    ("a b --gate total", "need --fail-above"), ("a b --sort speed", "no column"),
])
def test_wrong_usage(tmp_path, arguments, message):
    for side in "ab":
        plant(tmp_path / side, {"solve": 1})
    result = pprof("diff", *arguments.split(), cwd=tmp_path, status=2)
    assert message in result.stderr and result.stdout == ""
