"""User events, on planted values."""
import json
import statistics

from pytest import approx

from support.commands import pprof, table
from support.planted import Event, Rank, Timer, root, write_run


def with_events(*events):
    return Rank(root(1, events=events))


def test_statistics(tmp_path):
    run = write_run(tmp_path, [with_events(Event("size", [2, 4, 4, 4, 5, 5, 7, 9]))])
    row, = table("events", run)
    assert list(row.items())[:9] == [
        ("rank", 0), ("thread", 0), ("name", "size"), ("count", 8), ("min", 2), ("max", 9),
        ("mean", 5), ("stddev", 2), ("total", 40)]


def test_total_survives_a_large_mean(tmp_path):
    parts = [[1e9 + 1, 1e9 + 2], [1e9 - 3], [1e9, 1e9 + 4, 1e9 + 8]]
    run = write_run(tmp_path, [with_events(Event("x", part)) for part in parts])
    row, = table("events", "--total", run)
    assert (row["count"], row["min"], row["max"]) == (6, 1e9 - 3, 1e9 + 8)
    assert row["mean"] == approx(1e9 + 2, abs=1e-6)
    assert row["stddev"] == approx(statistics.pstdev(sum(parts, [])))


def test_events_by_call_path(tmp_path):
    def halo(value):
        return Timer("halo", 1, events=[Event("size", [value], per_path=True)])

    run = write_run(tmp_path, [Rank(root(9, halo(1), Timer("step", 2, [halo(8)])))])
    assert [(row["name"], row["within"], row["mean"]) for row in table("events", run)] == [
        ("size", ".application => halo", 1), ("size", ".application => step => halo", 8)]


def test_overflow_leaves_valid_json(tmp_path):
    run = write_run(tmp_path, [with_events(Event("x", [value])) for value in (1e300, -1e300)])
    row, = json.loads(pprof("events", "--total", "--format", "json", run).stdout)
    assert (row["max"], row["stddev"]) == (1e300, None)


def test_default_report_has_taus_layout(tmp_path):
    run = write_run(tmp_path, [with_events(Event("z", [1]), Event("residual", [0.5, 1.5])),
                               with_events()])
    output = pprof(run).stdout
    assert "\n".join([
        ".application",
        "",
        "USER EVENTS Profile :NODE 0, CONTEXT 0, THREAD 0",
        "-" * 75,
        "NumSamples   MaxValue   MinValue  MeanValue  Std. Dev. Event Name",
        "-" * 75,
        "         2        1.5        0.5          1        0.5 residual",
        "         1          1          1          1          0 z",
        "",
        "NODE 1;",
    ]) in output
    assert output.count("USER EVENTS") == 1
