"""Sharing the ranks among threads changes nothing that is printed."""
import os
import pty
import signal
import statistics
import subprocess
import time
from collections import defaultdict

import pytest
from pytest import approx

from support.build import PPROF
from support.commands import only, pprof, run, table, where
from support.generated import generate
from support.planted import Rank, Timer, root, write_run
from support.sample_run import REPORTS

MORE = [words.split() for words in (
    "-s", "-v --ranks 3-30", "flat -v", "flat --total -a", "callpath --total --invert",
    "io --total", "groups --total", "events --total", "mpi --sites", "summary -a",
    "nodes --by similarity")]
READABLE = [rank for rank in range(41) if rank not in (5, 12)]


def outcome(*arguments):
    result = pprof(*arguments, "--strict", status=None, env={"COLUMNS": 100})
    return result.returncode, result.stdout, result.stderr


@pytest.mark.parametrize("words", REPORTS + MORE, ids=" ".join)
def test_any_number_of_threads(uneven, words):
    for kind in "text", "csv", "json":
        one, *others = (outcome(*words, uneven, "--format", kind, "-j", n) for n in (1, 2, 7))
        assert one[0] == 1 and "rank 12 is damaged" in one[2]
        assert others == [one, one]


@pytest.mark.parametrize("report", ["flat", "callpath", "groups", "phases", "events", "mpi", "io",
                                    "nodes", "comm"])
def test_rows_equal_those_of_few_ranks(uneven, report):
    """Up to four ranks are read without any sharing."""
    def filled(rows):
        return [{key: cell for key, cell in row.items() if cell != ""} for row in rows]

    pieces = [READABLE[i:i + 4] for i in range(0, len(READABLE), 4)]
    assert filled(table(report, uneven)) == [
        row for ranks in pieces for row in filled(table(report, uneven, *ranks))]
    if report in ("groups", "events", "mpi", "io"):  # whose columns are the same for any ranks
        texts = (pprof(report, uneven, *ranks).stdout for ranks in pieces)
        assert pprof(report, uneven).stdout == "\n".join(filter(None, texts))


@pytest.mark.parametrize("words, keys, columns", [
    ("flat", "name", "calls subrs excl_s incl_s excl_late incl_PAPI_TOT_INS"),
    ("callpath", "path", "calls excl_s incl_s excl_PAPI_TOT_CYC"),
    ("groups", "group", "calls excl_s"), ("phases", "phase name", "calls excl_s incl_s"),
    ("events", "name within", "count total"), ("io", "file name", "calls time_s bytes"),
    ("mpi --sites", "name function", "calls time_s bytes_sent bytes_recv")])
def test_totals_equal_the_sum_of_the_rows(uneven, words, keys, columns):
    def sums(rows):
        totals = defaultdict(float)
        for row in rows:
            for column in columns.split():
                totals[(*(row[key] for key in keys.split()), column)] += row[column] or 0
        return totals

    rows = table(*words.split(), uneven, "--total")
    assert len(rows) * len(columns.split()) == len(sums(rows))
    assert sums(rows) == approx(sums(table(*words.split(), uneven)), rel=1e-12)


def test_summary_equals_the_statistics_of_the_rows(uneven):
    rows = table("flat", "--by", "rank", uneven)
    summary = table("summary", uneven)
    assert {row["name"] for row in summary} == {row["name"] for row in rows}
    for timer in summary:
        of_rank = {row["rank"]: row["excl_s"] for row in where(rows, name=timer["name"])}
        times = [of_rank.get(rank, 0) for rank in READABLE]
        assert [timer[key] for key in ("mean_s", "stddev_s", "min_s", "max_s")] == approx(
            [statistics.mean(times), statistics.pstdev(times), min(times), max(times)])
        assert (timer["min_rank"], timer["max_rank"]) == (READABLE[times.index(min(times))],
                                                          READABLE[times.index(max(times))])
    send = only(table("mpi", "--total", uneven), name="MPI_Send")
    assert (send["min_s"], send["max_s"]) == approx((0.025, 0.075))
    assert send["p99_s"] == approx(0.075, rel=0.25)


@pytest.mark.parametrize("kind", ["native", "tau"])
def test_generated_runs_have_their_planted_sums(tmp_path, kind):
    totals = generate(tmp_path / "run", 700, 40, kind)
    rows = table("summary", "--strict", tmp_path / "run")
    assert {row["name"]: row["total_s"] for row in rows} == approx(totals, rel=1e-12)


def test_rows_too_large_to_hand_over(tmp_path):
    tree = Timer("x" * 4000, 1)
    for _ in range(99):
        tree = Timer("x" * 4000, 1, [tree])
    ranks = [Rank(root(2, tree) if number == 5 else root(2)) for number in range(12)]
    ranks[7] = None
    lines = pprof("callpath", "--format", "csv", write_run(tmp_path, ranks)).stdout.splitlines()
    assert [int(line.split(",")[0]) for line in lines[1:]] == [
        *range(5), *[5] * 101, 6, 8, 9, 10, 11]


def test_an_empty_report_says_so_once(tmp_path):
    result = pprof("io", "--format", "json", write_run(tmp_path, [Rank(root(1))] * 20))
    assert (result.stdout, result.stderr.count("no I/O")) == ("[]\n", 1)


def test_a_reader_that_leaves_early(tmp_path):
    generate(tmp_path / "run", 500, 100)
    result = run("sh", "-c", '"$@" | head -n 1', "sh", PPROF, "flat", tmp_path / "run")
    assert (result.stdout, result.stderr) == ("Rank 0 on node0000\n", "")


def test_progress_on_a_terminal(tmp_path):
    generate(tmp_path / "run", 300, 500)
    screen, terminal = pty.openpty()
    with open(tmp_path / "out", "w") as out, subprocess.Popen(
            [PPROF, "flat", "-j1", tmp_path / "run"], stdout=out, stderr=terminal) as process:
        os.close(terminal)
        while not os.path.getsize(out.name) and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(signal.SIGSTOP)  # makes it long work on any machine
        time.sleep(0.6)
        process.send_signal(signal.SIGCONT)
    *drawn, erased, rest = os.read(screen, 65536).decode().split("\r")
    os.close(screen)
    assert "% of 300 ranks" in drawn[1] and erased.isspace() and rest == ""
