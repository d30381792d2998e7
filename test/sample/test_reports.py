"""`pprof samples` on planted samples."""
import pytest
from pytest import approx

from support.commands import only, pprof, table, where
from support.planted_samples import (DRAM, FILL_BUFFER, L1, LOAD, LOST_SAMPLES, STORE, Planter,
                                     Untimed, stack_of)
from support.planted_trace import Clock, Job

LIBC = "/usr/lib/libc.so.6"
START = ["_start", ("__libc_start_main", "", 0, LIBC), ("libc.so.6+0x1", "", 0, LIBC)]
WRAPPER = ("wrap", "", 0, "/opt/profmpi/libprofmpi-mpich.so")
HEAP = 0x10000000


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Each sample stands for 10 ms. Rank 1's clock is another one, at another rate."""
    folder = tmp_path_factory.mktemp("planted")
    source = folder / "app.c"
    source.write_text("".join(f"\tstatement({line});\r\n" for line in range(1, 41)))
    job = Job(2)
    job.processes[1].clock = Clock("other", 2 * 10**9, 5 * 10**12, synced_at=(0, 4))
    planter = Planter(job, hz=100)
    main = START + [("main", str(source), 30)]
    square = [("square", str(source), 3), ("solve", str(source), 12)]
    for thread in job.threads:
        with thread.call("step", 1, 3):
            for i in range(60):
                planter.sample(thread, 1 + i / 100, main + [square])
            for i in range(30):
                planter.sample(thread, 2 + i / 100, main + [("walk", str(source), 20)] * 3)
            with thread.call("MPI_Barrier", 2.5, 3):
                for i in range(10):
                    planter.sample(thread, 2.5 + i / 100,
                                   main + [WRAPPER, ("spin", "", 0, "/usr/lib/libmpich.so")])
        thread.timer("nap", 3, 4)
    planter.sample(Untimed(job.processes[1], 0, "worker"), 0.5, START[1:] + ["work"])
    return planter.write(folder, records_in_a_block=7)


def test_functions_have_their_planted_times(planted):
    rows = table("samples", planted, 0)
    assert list(rows[0])[:6] == ["rank", "thread", "function", "samples", "excl_s", "incl_s"]
    assert {row["function"]: (row["samples"], row["excl_s"], row["incl_s"]) for row in rows} == {
        "solve": (60, approx(0.6), approx(0.6)), "walk": (30, approx(0.3), approx(0.3)),
        "spin": (10, approx(0.1), approx(0.1)), "MPI_Barrier": (0, 0, approx(0.1)),
        "main": (0, 0, approx(1))}


def test_inlined_calls_are_functions_on_request(planted):
    rows = table("samples", planted, 0, "--inlined")
    assert only(rows, function="square")["samples"] == 60
    assert only(rows, function="solve", samples=0)["incl_s"] == approx(0.6)


def test_a_thread_without_timers_follows_the_others(planted):
    row = only(table("samples", planted), function="work")
    assert (row["rank"], row["thread"], row["thread_name"]) == (1, 1, "worker")


def test_threads_and_ranks_add_up(planted):
    assert only(table("samples", planted, "--total"), function="solve")["samples"] == 120
    rows = table("samples", planted, "--by", "rank")
    assert only(rows, rank=1, function="work")["share"] == approx(1 / 101)


def test_a_window_is_on_the_axis_of_the_trace(planted):
    rows = table("samples", planted, "--from", 1.395, "--to", 2.095)
    for rank in range(2):
        assert only(rows, rank=rank, function="solve")["samples"] == 20
        assert only(rows, rank=rank, function="walk")["samples"] == 10
    assert "no sample fell" in pprof("samples", planted, "--from", 3.5).stderr


def test_lines_come_with_their_source(planted):
    rows = table("samples", planted, 0, "--lines")
    assert only(rows, line=3, function="square", source="statement(3);")["samples"] == 60
    assert only(rows, line=12, samples=0)["incl_s"] == approx(0.6)
    assert only(rows, line=20)["incl_s"] == approx(0.3)
    listing = [line.split() for line in pprof("samples", planted, 0, "--lines").stdout.splitlines()]
    assert ["60.0%", "60.0%", "3", "statement(3);"] in listing
    assert ["4", "statement(4);"] in listing and ["40", "statement(40);"] not in listing


def test_the_tree_joins_timers_and_stacks(planted):
    rows = {row["path"].removeprefix(".application => "): row
            for row in table("samples", planted, 0, "--tree")}
    assert list(rows) == [".application", "step", "step => main", "step => main => solve",
                          "step => main => walk", "step => main => walk => walk",
                          "step => main => walk => walk => walk", "step => main => MPI_Barrier",
                          "nap"]
    assert (rows["step"]["incl_s"], rows["step"]["timer_s"]) == (approx(1), approx(2))
    assert (rows["nap"]["incl_s"], rows["nap"]["timer_s"]) == (0, approx(1))
    assert rows["step => main => MPI_Barrier"]["samples"] == 10
    assert len(table("samples", planted, 0, "--tree", "--depth", 2)) == 3


def test_a_timer_named_after_its_function_stands_for_it(tmp_path):
    job = Job(1)
    planter = Planter(job)
    with job.threads[0].call("solve", 0, 1) as thread:
        planter.sample(thread, 0.5, ["main", "solve", "kernel"])
        planter.sample(thread, 0.6, ["orphan"])
    assert {row["path"] for row in table("samples", planter.write(tmp_path), "--tree")
            if row["samples"]} == {".application => solve => kernel",
                                   ".application => solve => ... => orphan"}


def test_time_in_the_kernel_goes_to_what_its_neighbours_share(tmp_path):
    job = Job(1)
    planter = Planter(job)
    thread = job.threads[0]
    planter.sample(thread, 0.1, ["main", ("load", "a.c", 1)])
    planter.sample(thread, 0.4, ["main", ("load", "a.c", 2)], unseen=0.25)
    planter.sample(thread, 0.9, ["main", "solve"], unseen=0.5)
    thread.end(1)
    rows = table("samples", planter.write(tmp_path), "--tree")
    assert {row["path"]: row["excl_s"] for row in rows if "[kernel]" in row["path"]} == {
        ".application => main => load => [kernel]": 0.25, ".application => main => [kernel]": 0.5}


def test_an_address_belongs_to_what_was_there_at_the_time(tmp_path):
    job = Job(2)
    planter = Planter(job)
    first, second = job.threads
    planter.allocate(0, 1, HEAP, 8192, ["main", ("early", "a.c", 5)])
    planter.free(0, 2, HEAP)
    planter.allocate(0, 3, HEAP - 4096, 65536,
                     [("late", "a.c", 9), ("std::vector<int>::resize(int)", "", 0)])
    for at in (0.5, 1.5, 1.6, 2.5, 3.5, 3.6, 3.7):
        planter.access(first, at, HEAP + 64)
    planter.access(first, 1.7, HEAP + 8192)
    planter.access(second, 1.5, HEAP + 64)
    planter.access(second, 1.6, stack_of(second) + 8, accesses=16)
    planter.access(second, 1.7, planter.variable("grid", 4096) + 4095)
    first.end(4)
    folder = planter.write(tmp_path, records_in_a_block=2)
    assert {(row["rank"], row["object"]): row["accesses"]
            for row in table("samples", folder, "--objects")} == {
        (0, "heap at early (a.c:5)"): 2, (0, "heap at late (a.c:9)"): 3, (0, "[unknown]"): 3,
        (1, "[unknown]"): 1, (1, "stack of thread 0"): 16, (1, "grid"): 1}
    assert "page-fault samples" in pprof("samples", folder, "--objects").stderr


def test_loads_have_levels_and_costs(tmp_path):
    job = Job(1)
    planter = Planter(job)
    thread, grid = job.threads[0], planter.variable("grid", 4096)
    planter.access(thread, 0.05, grid)
    for at, level, cost in ((0.1, L1, 4), (0.2, L1, 6), (0.3, FILL_BUFFER, 90), (0.4, DRAM, 300)):
        planter.access(thread, at, grid, LOAD, level, cost, accesses=100, frame="sweep")
    planter.access(thread, 0.5, grid, STORE, accesses=70)
    thread.end(1)
    folder = planter.write(tmp_path)
    row = only(table("samples", folder, "--objects"), object="grid", used_by="sweep")
    assert [row[column] for column in ("loads", "stores", "accesses", "cycles", "l1", "fill_buffer",
                                       "l2", "dram")] == [400, 70, 470, 100, 0.5, 0.25, 0, 0.25]
    assert "page-fault" not in pprof("samples", folder, "--objects").stderr


def test_damage_and_losses_are_named(tmp_path):
    job = Job(1)
    planter = Planter(job)
    for i in range(30):
        planter.sample(job.threads[0], i / 100, ["main"])
    planter.lose(0, LOST_SAMPLES, 12)
    job.threads[0].end(1)
    folder = planter.write(tmp_path, records_in_a_block=10)
    file = folder / "host-node0.2.pmpi"
    content = bytearray(file.read_bytes())
    content[100] ^= 1
    file.write_bytes(content)
    assert where(table("samples", folder), function="main", samples=20)
    said = pprof("samples", folder, "--strict", status=1).stderr
    assert "samples of rank 0 is damaged" in said and "12 samples were lost" in said


def test_what_cannot_be_shown_names_the_remedy(planted, tmp_path):
    job = Job(1)
    job.threads[0].end(1)
    assert "profrun --sample" in pprof("samples", job.write(tmp_path), status=2).stderr
    assert "--sample-data" in pprof("samples", planted, "--objects", status=2).stderr
    assert "only one of" in pprof("samples", planted, "--lines", "--tree", status=2).stderr
