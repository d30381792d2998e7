"""`pprof heap` and the pictures, on planted streams."""
import random
import shutil
import statistics

import pytest

from support.build import has
from support.commands import only, pprof, run, table
from support.heap_streams import (EXIT, RARE, Stream, history, record, stream_chunk,
                                  write_heap_run)
from support.mpi import compile_serial


@pytest.fixture
def four_ranks(tmp_path):
    """On node0 the ranks take turns. On node1 they overlap from 3 to 4 s."""
    return write_heap_run(
        tmp_path, [[history((1000, 500), (2000, -500))], [history((3000, 700), (4000, -700))],
                   [history((1000, 400), (4000, -400))], [history((3000, 450))]],
        ["node0", "node0", "node1", "node1"], program="it's `touch x` @a \"b\"\n")


def test_peaks_of_ranks_and_hosts(four_ranks):
    assert [(row["peak_bytes"], row["peak_s"], row["leaked_bytes"])
            for row in table("heap", four_ranks)] == [(500, 1, 0), (700, 3, 0), (400, 1, 0),
                                                      (450, 3, 450)]
    assert [(row["host"], row["peak_bytes"], row["peak_s"])
            for row in table("heap", "--by", "host", four_ranks)] == [("node0", 700, 3),
                                                                      ("node1", 850, 3)]
    for over, peaks in [("ranks", [500, 700, 400, 450]), ("hosts", [700, 850])]:
        row = only(table("heap", "-s", four_ranks), over=over)
        assert [row[f"{name}_bytes"] for name in ("max", "min", "mean", "stddev")] == pytest.approx(
            [max(peaks), min(peaks), statistics.mean(peaks), statistics.pstdev(peaks)])
    assert only(table("heap", "--by", "site", "--total", four_ranks))["peak_bytes"] == 2050


@pytest.mark.parametrize("options, columns", [
    ([], "rank,peak_bytes,peak_s,user_bytes,mpi_bytes,allocs,leaked_bytes,"),
    (["--by", "routine"], "rank,name,owner,allocs,bytes,"),
    (["--by", "site"], "rank,function,file,line,owner,allocs,bytes,peak_bytes,leaked_bytes,"),
    (["--over-time"], "rank,time_s,bytes,")])
def test_columns(four_ranks, options, columns):
    assert pprof("heap", four_ranks, "--format", "csv", *options).stdout.startswith(columns)


@pytest.mark.parametrize("seed", range(5))
def test_random_threads_against_a_model(tmp_path, seed):
    chance = random.Random(seed)
    streams = [Stream() for _ in range(1 + 2 * seed)]
    for site in range(1, 6):
        streams[0].site(site, [site], owner=site % 2)
    live, held, at_peak = [], [0] * 6, [0] * 6
    for ticket in range(3000):
        stream = chance.choice(streams) if ticket else streams[0]
        if live and chance.random() < 0.48:
            block = live.pop(chance.randrange(len(live)))
            stream.event(ticket, ticket, stream.free(*block))
            held[block[0]] -= block[1]
        else:
            block = (chance.randint(1, 5), chance.randrange(1 << chance.randint(1, 36)),
                     chance.choice([None, 16 * (ticket + 1)]))
            live.append(block)
            stream.event(ticket, ticket, stream.allocation(*block))
            held[block[0]] += block[1]
        at_peak = list(held) if sum(held) > sum(at_peak) else at_peak
    streams[0].event(3000, 3000, record(RARE, EXIT))
    folder = write_heap_run(tmp_path, [streams])
    sites = table("heap", "--by", "site", "--strict", folder)
    for site in range(1, 6):
        row = only(sites, function=f"[unknown]+0x{site}")
        assert (row["peak_bytes"], row["leaked_bytes"]) == (at_peak[site], held[site])
    assert only(table("heap", folder))["mpi_bytes"] == sum(at_peak[1::2])
    points = table("heap", "--over-time", "--points", 10, folder)
    assert len(points) <= 10 and max(point["bytes"] for point in points) == sum(at_peak)
    assert (points[-1]["time_s"], points[-1]["bytes"]) == (10, sum(held))


def test_the_plot_shows_a_peak_of_no_duration(tmp_path):
    folder = write_heap_run(tmp_path, [[history((0, 10), (5000, 8182), (5000, -8182))]])
    lines = pprof("heap", "--over-time", folder, env={"COLUMNS": 52, "LC_ALL": "C"}).stdout
    assert lines.splitlines()[1] == "     8 KiB |" + " " * 20 + "#"
    both = pprof("heap", "--over-time", folder, folder, env={"COLUMNS": 52, "LC_ALL": "C"}).stdout
    assert max(map(len, both.splitlines())) <= 52 and both.count("|         #") == 14


def test_the_latest_copy_of_a_block_counts_and_damage_is_named(tmp_path):
    folder = write_heap_run(tmp_path, [[history((1, 100))]])
    (folder / "host-b.pmpi").write_bytes(stream_chunk(history((1, 100), (2, 50)).data, 0, 0, 0, 9))
    assert only(table("heap", "--strict", folder))["peak_bytes"] == 150
    for chunk, problem in [(stream_chunk(Stream().data, 0, 0, 2), "is missing"),
                           (stream_chunk(b"\xff", 0, 0, 1), "is malformed"),
                           (stream_chunk(bytes(range(1, 65)), 0, 0, 1)[:-8] + b"damaged!",
                            "is damaged")]:
        (folder / "host-c.pmpi").write_bytes(chunk)
        result = pprof("heap", "--strict", folder, status=1)
        assert "150 B" in result.stdout and f"heap records of rank 0 {problem}" in result.stderr


def test_threads_that_outlive_the_exit_make_no_false_peak(tmp_path):
    """The consumer's stream was stored first, and lacks its last frees."""
    producer, consumer = history((1, 100)), Stream()
    for ticket in range(2, 100, 2):
        producer.event(ticket, 2, producer.allocation(1, 1000))
        if ticket < 50:
            consumer.event(ticket + 1, 2, consumer.free(1, 1000))
    row = only(table("heap", "--strict", write_heap_run(tmp_path, [[producer, consumer]])))
    assert row["peak_bytes"] <= 2100 and row["allocs"] >= 25


def test_a_lost_end_is_no_leak(tmp_path):
    stream = history((1, 100))
    stream.data = stream.data[:-1]
    result = pprof("heap", write_heap_run(tmp_path, [[stream]]))
    assert "missing at the end" in result.stderr and "need not be a leak" in result.stderr


@pytest.mark.parametrize("options", [["--over-time", "--by", "site"], ["--leaks", "--churn"],
                                     ["--points", 9], ["--by", "host", "--at", 1], ["--by", "x"]])
def test_wrong_usage(four_ranks, options):
    assert str(options[0]) in pprof("heap", four_ranks, *options, status=2).stderr


@pytest.mark.parametrize("ranks", [[], [3]])
def test_gnuplot_draws_the_script(four_ranks, tmp_path, ranks):
    pprof("export", "--to", "gnuplot", "-o", tmp_path / "heap.gp", four_ranks, *ranks)
    assert "\n3 NaN 450 450\n" in (tmp_path / "heap.gp").read_text()
    if not shutil.which("gnuplot"):
        pytest.skip("gnuplot is not installed")
    assert run("gnuplot", "heap.gp", cwd=tmp_path).stderr == "The picture is in ./heap.gp.png\n"
    assert (tmp_path / "heap.gp.png").read_bytes().startswith(b"\x89PNG")
    run("gnuplot", "-e", "set terminal svg; set output 'heap.svg'", "heap.gp", cwd=tmp_path)
    assert "it's `touch x` @a" in (tmp_path / "heap.svg").read_text()


def test_silo_reads_the_mesh_back(four_ranks, tmp_path):
    if not has("SILO"):
        assert "libsilo-dev" in pprof("export", "--to", "silo", four_ranks, status=2).stderr
        return
    assert "-o" in pprof("export", "--to", "silo", four_ranks, status=2).stderr
    pprof("export", "--to", "silo", "-o", tmp_path / "heap.silo", four_ranks)
    reader = compile_serial("heap/read_silo.c", "-Wl,--no-as-needed", "-lsiloh5",
                            "-l:libstdc++.so.6")
    assert run(reader, tmp_path / "heap.silo", 3.5).stdout.split() == \
        ["0:0", "1:700", "2:400", "3:450"]
