"""flat, summary and the default report, on planted values."""
import re

import pytest
from pytest import approx

from support.commands import only, pprof, table
from support.planted import Mpi, Rank, Timer, root, write_run
from support.sample_run import sample_ranks


def values(row, *columns):
    return tuple(row[column] for column in columns)


def test_flat_merges_call_sites(sample):
    rows = table("flat", sample)
    assert list(rows[0])[:8] == "rank thread name group calls subrs excl_s incl_s".split()
    assert [row["rank"] for row in rows] == sorted([0, 1, 2, 3] * 6)
    columns = ("group", "calls", "subrs", "excl_s", "incl_s")
    assert values(only(rows, rank=1, name="MPI_Send"), *columns) == ("MPI", 20, 0, 1, 1)
    assert values(only(rows, rank=1, name="step"), *columns) == ("USER", 10, 40, 0, 8)


def test_recursion_counts_inclusive_values_once(tmp_path):
    inner = Timer("a", 3, [Timer("b", 1, counts=(1,))], counts=(2,))
    tree = root(10, Timer("a", 6, [Timer("b", 5, [inner], counts=(4,))], counts=(8,)),
                Timer("b", 2, counts=(16,)), counts=(32,))
    rows = table("flat", write_run(tmp_path, [Rank(tree, counters={"X": 0})]))
    columns = ("calls", "excl_s", "incl_s", "excl_X", "incl_X")
    assert values(only(rows, name="a"), *columns) == (2, 3, 6, 10, 15)
    assert values(only(rows, name="b"), *columns) == (3, 5, 7, 21, 23)


def test_nodes_entered_only_while_paused_are_hidden(tmp_path):
    tree = root(2, Timer("hidden", 0, calls=0), Timer("kept", 0, [Timer("leaf", 0)], calls=0))
    run = write_run(tmp_path, [Rank(tree)])
    assert {row["name"] for row in table("flat", run)} == {".application", "kept", "leaf"}
    assert len(table("callpath", run)) == 3


def test_total_adds_up_ranks_with_different_clocks(tmp_path):
    ranks = [Rank(root(4, Timer("a", 1))), Rank(root(4, Timer("a", 2)), ticks_per_second=1000)]
    row = only(table("flat", "--total", write_run(tmp_path, ranks)), name="a")
    assert values(row, "rank", "calls", "excl_s") == ("", 2, 3)


def test_summary_statistics(sample):
    row = only(table("summary", sample), name="compute")
    assert list(row.values())[:9] == approx(["compute", 40, 14, 3.5, 2, 5, 1.25**0.5, 0, 3])
    assert row["imbalance"] == approx(0.3)


def test_summary_adds_threads_and_counts_an_absent_timer_as_zero(tmp_path):
    ranks = [Rank(root(9, Timer("a", 2))), None, Rank(root(9)),
             Rank(root(9, Timer("a", 1)), other_threads=[root(3, Timer("a", 3))]), Rank(root(9))]
    row = only(table("summary", write_run(tmp_path, ranks)), name="a")
    assert list(row.values())[:9] == approx(["a", 3, 6, 1.5, 0, 4, 2.75**0.5, 2, 3])


def section(output, heading):
    """The rows of one table in TAU's layout, split into words."""
    return [line.split() for line in output.split(heading)[1].split("\n\n")[0].splitlines()[5:]]


def test_default_report_has_taus_layout(tmp_path):
    tree = root(3725.25, Timer("minutes", 62.5), Timer("seconds", 1.5, calls=3),
                Timer("brief", 0.000544))
    run = write_run(tmp_path, [Rank(tree, other_threads=[root(1)])])
    output = pprof(run).stdout
    assert "\n".join([
        "NODE 0;CONTEXT 0;THREAD 0:",
        "-" * 87,
        "%Time    Exclusive    Inclusive       #Call      #Subrs  Inclusive Name",
        "              msec   total msec                          usec/call",
        "-" * 87,
        "100.0  1:01:01.249  1:02:05.250           1           5 3725250000 .application",
        "  1.7     1:02.500     1:02.500           1           0   62500000 minutes",
        "  0.0        1,500        1,500           3           0     500000 seconds",
        "  0.0        0.544        0.544           1           0        544 brief",
    ]) in output
    assert "NODE 0;CONTEXT 0;THREAD 1:" in output
    assert section(output, "(mean):")[2] == "0.0 750 750 1.5 0 500000 seconds".split()
    assert section(pprof("-p", run).stdout, "(total):")[1][1] == "62500"


def test_default_report_opens_with_an_overview(sample):
    overview = pprof(sample).stdout.split("\n\n")[0]
    for part in ("10.0 s on 4 ranks", "55.0%", "43.8%", "MPI_Allreduce in app+0x80, 3.50 s"):
        assert part in overview


def test_above_eight_ranks_only_summaries_show(tmp_path):
    assert "NODE 7;" in pprof(write_run(tmp_path / "eight", sample_ranks(8))).stdout
    run = write_run(tmp_path, sample_ranks(9))
    output = pprof(run).stdout
    assert "NODE" not in output and "To see a rank" in output and "(mean):" in output
    assert re.findall(r"NODE (\d)", pprof(run, 8, "--ranks", "0-1").stdout) == ["0", "1", "8"]


@pytest.mark.parametrize("flags, first", [
    ("-t", ".application"), ("-m", "excl"), ("-c", "calls"), ("-b", "subrs"), ("-e", "per_call"),
    ("-i", ".application"), ("-v", "uneven"), ("-rt", "calls"), ("--sort=name", ".application")])
def test_sort_flags(tmp_path, flags, first):
    ranks = [Rank(root(18 + uneven, Timer("excl", 9, calls=9), Timer("per_call", 5),
                       Timer("subrs", 3, [Timer("calls", 0.5, calls=99)]),
                       Timer("uneven", uneven))) for uneven in (1, 3)]
    run = write_run(tmp_path, ranks)
    output = pprof(flags, "-n1", run).stdout
    for heading in ("THREAD 0:", "(total):", "(mean):"):
        assert [row[-1] for row in section(output, heading)] == [first]
    assert [row["name"] for row in table(flags, "-n", 1, run)] == [first, first]
    assert [row["name"] for row in table(flags, "-s", "-n", 1, run)] == [first]


def test_other_tau_flags(sample):
    assert "NODE" not in pprof("-s", sample).stdout
    assert pprof("-l", sample).stdout.split() == [
        ".application", "MPI_Allreduce", "MPI_Init", "MPI_Send", "compute", "step"]
    assert "MPI_Send [libhalo.so+0x200]" in pprof("-a", sample).stdout
    assert "0,0,step,USER,10,40,0,8" in pprof("-d", sample).stdout


def test_counters(sample):
    row = only(table("flat", sample), rank=0, name="compute")
    assert values(row, "excl_PAPI_TOT_INS", "excl_cpu_time", "ipc") == (6000, 2, 1.5)
    assert only(table("callpath", sample), rank=0, path=".application")["incl_cpu_time"] == 10
    result = pprof("flat", sample)
    assert "excl. (estimate)" in result.stdout
    assert result.stderr.count("estimates") == 1 and "PAPI_TOT_INS" in result.stderr


def test_missing_and_idle_counters(tmp_path):
    counted = root(2, Timer("a", 1, counts=(0, 7)), counts=(0, -1))
    ranks = [Rank(root(1)), Rank(counted, [root(1)], counters={"IDLE": 0, "X": 0})]
    run = write_run(tmp_path, ranks)
    rows = table("flat", "--sort", "X", run)
    assert [row["excl_X"] for row in rows] == ["", 7, -1, ""]
    assert "excl_IDLE" not in rows[0]
    assert "IDLE was zero everywhere" in pprof("flat", run).stderr


def test_overhead_warning(tmp_path):
    tree = root(10, Timer("distorted", 0.001, calls=600), Timer("sound", 0.001, calls=400),
                Mpi("MPI_Test", 0.02, calls=110000), Mpi("MPI_Wtime", 0.02, calls=90000))
    warning = pprof(write_run(tmp_path, [Rank(tree, timer_cost=1e-7)] * 2)).stderr.splitlines()[0]
    assert warning.endswith("2 timers by more than 5%: MPI_Test (55%), distorted (6%)")
