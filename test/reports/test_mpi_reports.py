"""nodes, mpi, comm, io, efficiency and info, on planted values."""
import pytest
from pytest import approx

from support.commands import only, pprof, table
from support.planted import ABORTED, Flow, Mpi, Rank, Timer, root, write_run
from support.sample_run import sample_ranks


def leading(rows, count):
    return [tuple(row.values())[:count] for row in rows]


def test_nodes(sample):
    rows = table("nodes", sample)
    assert leading(rows, 6)[3] == (3, "node1", 1, 10, 4, "complete")
    assert (rows[3]["cpus"], rows[3]["numa_nodes"]) == (3, 0)
    assert leading(table("nodes", "--by", "host", sample), 5) == [
        ("node0", 2, 2, 20, 13), ("node1", 2, 2, 20, 9)]


def test_mpi_time_is_the_main_threads_in_outermost_calls(tmp_path):
    callback = Timer("callback", 2, [Mpi("MPI_Comm_rank", 1)])
    rank = Rank(root(9, Mpi("MPI_Allreduce", 3, [callback])), [root(5, Mpi("MPI_Recv", 5))])
    run = write_run(tmp_path, [rank])
    assert table("nodes", run)[0]["mpi_s"] == 3
    assert only(table("mpi", run), name="MPI_Recv")["time_s"] == 5


def test_status_and_notes_show_once(tmp_path):
    ranks = [Rank(root(1), status=status, code=3, notes=["dropped a thing"])
             for status in (0, ABORTED, ABORTED)]
    run = write_run(tmp_path, ranks)
    assert "MPI_Abort" in table("nodes", run)[1]["status"]
    assert pprof("flat", "--strict", run).stderr.splitlines() == [
        "pprof: warning: ranks 1-2 did not complete: called MPI_Abort with code 3",
        "pprof: warning: dropped a thing"]


def test_mpi_routines_and_sites(sample):
    assert (2, "MPI_Send", 20, 1, 20480, 0) in leading(table("mpi", sample), 6)
    sites = table("mpi", "--sites", sample, 0)
    assert only(sites, function="libhalo.so+0x100")["time_s"] == 0.25
    assert only(table("mpi", "--total", sample), name="MPI_Allreduce")["bytes_recv"] == 320


def test_skip_reaches_the_caller(sample):
    send = only(table("mpi", "--sites", "--skip", "libm.so,libhalo", sample, 0), name="MPI_Send")
    assert (send["function"], send["calls"]) == ("app+0x40", 20)
    assert "--stack-depth" in pprof("mpi", "--skip", "libhalo,app", sample).stderr


@pytest.mark.parametrize("options", [[], ["--total"]])
def test_percentiles(tmp_path, options):
    durations = [number * 1e-5 for number in range(1, 1001)]
    ranks = [Rank(root(9, Mpi("MPI_Recv", 5, calls=1000, durations=durations)),
                  ticks_per_second=rate) for rate in (10**9, 3 * 10**9)]
    for row in table("mpi", *options, write_run(tmp_path, ranks)):
        assert (row["min_s"], row["max_s"]) == approx((1e-5, 1e-2))
        assert (row["median_s"], row["p99_s"]) == approx((5e-3, 9.9e-3), rel=0.1)


def test_unfinished_call_has_no_percentiles(tmp_path):
    row, = table("mpi", write_run(tmp_path, [Rank(root(2, Mpi("MPI_Recv", 1)))]))
    assert (row["time_s"], row["min_s"], row["p99_s"]) == (1, "", "")


def test_comm_pairs(tmp_path):
    flows = [Flow(1, 3, 100, tag=1), Flow(1, 1, 4), Flow(0, 2, 0), Flow(-1, 1, 8)]
    run = write_run(tmp_path, [Rank(root(1), flows=flows), Rank(root(1), flows=[Flow(0, 1, 9)])])
    assert leading(table("comm", run), 7) == [
        (0, -1, 1, 8, 8, 8, 8), (0, 0, 2, 0, 0, 0, 0), (0, 1, 4, 304, 4, 76, 100),
        (1, 0, 1, 9, 9, 9, 9)]


def test_comm_groupings(sample):
    assert leading(table("comm", "--by", "size", sample), 3) == [
        (512, 40, 20480), (1024, 40, 61440)]
    assert leading(table("comm", "--by", "tag", sample), 3) == [(7, 40, 61440), (8, 40, 20480)]
    hosts = table("comm", "--by", "host", sample, 1)
    assert [(row["dst"], row["bytes"], row["scope"]) for row in hosts] == [
        ("node1", 15360, "between"), ("node0", 5120, "inside")]


def test_communicators_merge_by_identity(tmp_path):
    def rank(*communicators):
        flows = [Flow(0, 1, communicator[0], communicator=row)
                 for row, communicator in enumerate(communicators)]
        return Rank(root(1), flows=flows, communicators=list(communicators))

    run = write_run(tmp_path, [
        rank((3, "", "MPI_Comm_dup", 2, 0), (2, "rows", "", 2, 0), (1, "", "MPI_Comm_split", 1, 0)),
        rank((2, "rows", "", 2, 0), (3, "rows", "MPI_Comm_dup", 2, 0))])
    assert [(row["comm"], row["identity"], row["bytes"])
            for row in table("comm", "--by", "comm", run)] == [
        ("rows", "0x3", 6), ("rows", "0x2", 4), ("MPI_Comm_split of 1", "0x1", 1)]


def test_comm_grid(sample, tmp_path):
    assert "\n1  ++. ##. \n" in pprof("comm", sample, env={"LC_ALL": "C"}).stdout
    assert "\n1  ##. ##. \n" in pprof("comm", "--shade", "messages", sample,
                                      env={"LC_ALL": "C"}).stdout
    large = pprof("comm", write_run(tmp_path / "large", sample_ranks(100))).stdout
    assert "bins of 4 ranks" in large and "20 of 200 pairs" in large


def test_io(tmp_path):
    io = [("a", "MPI_File_write", 1, 1, 100), ("a", "MPI_File_write", 2, 3, 300),
          ("b", "MPI_File_iwrite_at", 1, 2, 50), ("b", "MPI_File_read_all_begin", 1, 1, 50)]
    assert leading(table("io", write_run(tmp_path, [Rank(root(9), io=io)])), 7) == [
        (0, "a", "MPI_File_write", 3, 4, 400, 100), (0, "b", "MPI_File_iwrite_at", 1, 2, 50, ""),
        (0, "b", "MPI_File_read_all_begin", 1, 1, 50, "")]


def test_io_of_posix_and_stdio(tmp_path):
    io = [("a", "fwrite", 4, 2, 100), ("a", "fsync", 1, 1, 0)]
    assert leading(table("io", write_run(tmp_path, [Rank(root(9), io=io)])), 7) == [
        (0, "a", "fwrite", 4, 2, 100, 50), (0, "a", "fsync", 1, 1, 0, "")]
    assert "profrun --files" in pprof("io", write_run(tmp_path / "none", [Rank(root(1))])).stderr


def test_efficiency(sample):
    rows = table("efficiency", sample)
    assert {row["metric"]: row["value"] for row in rows} == approx(
        {"parallel": 3.5 / 8, "load_balance": 3.5 / 5, "communication": 5 / 8})
    assert "Rank 3 worked longest" in rows[1]["meaning"]


@pytest.mark.parametrize("report", ["mpi", "comm", "io", "efficiency", "events", "phases"])
def test_empty_report_has_a_header_and_a_note(tmp_path, report):
    run = write_run(tmp_path, [Rank(root(1))])
    result = pprof(report, run, "--format", "csv")
    assert len(result.stdout.splitlines()) == 1 and "note: no " in result.stderr
    assert pprof(report, run, "--format", "json").stdout == "[]\n"


def test_info(tmp_path):
    ranks = sample_ranks()
    ranks[3].attributes["command"] = "./coupler"
    run = write_run(tmp_path, ranks, mpi_version="4.0", parent="p.prof", **{"setting.dir": "out"})
    assert {("command", "./app"), ("command of rank 3", "./coupler"), ("hosts", "node0, node1"),
            ("mpi_version", 4.0), ("parent", "p.prof"), ("setting.dir", "out"),
            ("timer_cost_s", 25e-9), ("started", "2026-01-01T12:00:00Z")} \
        <= set(leading(table("info", run), 2))


def test_info_shows_metadata(tmp_path):
    ranks = [Rank(root(1), attributes={"metadata.mesh": "fine", "metadata.role": role})
             for role in ("ocean", "ocean", "ice")]
    rows = leading(table("info", write_run(tmp_path, ranks)), 2)
    assert [row for row in rows if row[0].startswith("metadata.")] == [
        ("metadata.mesh", "fine"), ("metadata.role of ranks 0-1", "ocean"),
        ("metadata.role of rank 2", "ice")]
