"""Reading Paraver's files."""
import gzip
import os
import re
import signal
import subprocess
import time

import pytest

from support.build import PPROF, has
from support.commands import only, pprof, table, where
from support.mpi import first_mpi
from support.outside import outside_data
from support.paraver_files import HEADER, PCF, RECORDS, ROW, write_paraver

needs_zlib = pytest.mark.skipif(not has("ZLIB"), reason="this build lacks zlib")


def efficiencies(trace):
    values = {row["metric"]: row["value"] for row in table("efficiency", trace)}
    return [values[metric] for metric in ("parallel", "load_balance", "communication")]


def paths(trace, unit=1e-9):
    return {(row["rank"], row["thread"], row["path"].replace(".application => ", "")):
            round(row["incl_s"] / unit) for row in table("callpath", trace)}


def test_every_kind_of_record(tmp_path):
    trace = write_paraver(tmp_path)
    update = "__solver_MOD_update_field"
    assert paths(trace) == {
        (0, 0, ".application"): 1000, (0, 0, update): 500, (0, 0, f"{update} => MPI_Send"): 30,
        (0, 0, "MPI_Bcast"): 100, (0, 0, "pack"): 50, (0, 0, "unpack"): 100,
        (0, 1, ".application"): 250, (0, 1, "loop._omp_fn.0"): 250,
        (0, 1, "loop._omp_fn.0 => omp barrier"): 50,
        (0, 1, "loop._omp_fn.0 => omp barrier => Synchronization"): 50,
        (1, 0, ".application"): 1000, (1, 0, "Not created"): 50, (1, 0, "MPI_Irecv"): 20,
        (1, 0, "MPI_Wait"): 250, (1, 0, "MPI_Bcast"): 50, (1, 0, "I/O"): 100}
    assert efficiencies(trace) == pytest.approx([0.7, 700 / 870, 0.87])
    assert only(table("messages", trace), src=0, dst=1, tag=7, bytes=4096)["recv_s"] \
        == pytest.approx(450e-9)
    assert {(row["rank"], row["pattern"], row["name"], round(row["time_s"] * 1e9),
             row["cause_rank"]) for row in table("waits", trace)} == {
        (1, "late_sender", "MPI_Wait", 200, 0), (0, "late_root", "MPI_Bcast", 50, 1)}
    send = only(table("flat", trace), name="MPI_Send")
    assert (send["group"], send["excl_PAPI_TOT_INS"]) == ("MPI", 70)
    assert [(row["name"], row["mean"]) for row in table("events", trace)] \
        == [('Residual, "scaled"', 2.5)]
    assert [row["host"] for row in table("nodes", trace)] == ["first.example", "second.example"]
    assert str(trace) in pprof("--strict", trace).stdout


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r\n"), lambda text: text.replace("\n", "\r"),
    lambda text: "\ufeff" + text, lambda text: text.replace("\n", " \n\n"), str.rstrip],
    ids=["crlf", "cr", "bom", "blanks", "unended"])
def test_as_editors_save_it(change, tmp_path):
    wanted = paths(write_paraver(tmp_path))
    trace = write_paraver(tmp_path, change(HEADER + RECORDS), change(PCF), change(ROW))
    assert paths(trace) == wanted
    assert only(table("nodes", "--strict", trace), rank=1)["host"] == "second.example"


@pytest.mark.parametrize("suffix, unit", [("", 1e-6), ("_us", 1e-6), ("_ms", 1e-3)])
def test_units(suffix, unit, tmp_path):
    wanted = paths(write_paraver(tmp_path))
    assert paths(write_paraver(tmp_path, HEADER.replace("_ns", suffix) + RECORDS), unit) == wanted


def test_a_window_has_the_same_useful_time(tmp_path):
    rows = table("efficiency", "--from", 8e-7, write_paraver(tmp_path))
    assert only(rows, metric="parallel")["value"] == pytest.approx(0.75)


def test_under_mpiexec(tmp_path):
    trace = write_paraver(tmp_path)
    for report in ("flat", "waits"):
        assert first_mpi().run(2, PPROF, report, "--format", "csv", trace).stdout \
            == pprof(report, "--format", "csv", trace).stdout


def test_names_in_capitals(tmp_path):
    wanted = paths(write_paraver(tmp_path))
    for file in list(tmp_path.iterdir()):
        file.rename(tmp_path / file.name.upper())
    assert paths(tmp_path / "APP.PRV") == wanted


def test_without_labels(tmp_path):
    trace = write_paraver(tmp_path, pcf=None, row=None)
    assert {row["name"] for row in table("mpi", trace)} \
        == {"MPI_Send", "MPI_Irecv", "MPI_Wait", "MPI_Bcast"}
    assert efficiencies(trace)[0] == pytest.approx(0.7)
    assert "app.pcf" in pprof(trace).stderr


@pytest.mark.parametrize("between", [",1:", ":", ","])
def test_several_applications_of_states_alone(between, tmp_path):
    trace = write_paraver(tmp_path, f"""\
#Paraver (01/02/30 at 12:00):100:0:2:1(1:0){between}2(1:0,1:0),1
1:0:1:1:1:0:80:1
1:0:2:1:1:0:100:1
1:0:2:2:1:0:30:1
1:0:2:2:1:30:90:3
3:0:1:1:1:80:80:0:2:2:1:30:90:16:3
""")
    assert [(row["src"], row["dst"], row["bytes"]) for row in table("comm", trace)] == [(0, 2, 16)]
    assert efficiencies(trace) == pytest.approx([0.7, 0.7, 1])
    assert paths(trace, 1e-6)[2, 0, "Waiting a message"] == 60


@pytest.mark.parametrize("ending", ["2:1:1:1:1:600:5000", "50100001:0:50100002:6", "50100004:1\n"])
def test_a_cut_file_gives_what_is_intact(ending, tmp_path):
    text = HEADER + RECORDS
    trace = write_paraver(tmp_path, text[:text.index(ending) + len(ending)])
    assert "app.prv is cut short" in pprof("--strict", trace, status=1).stderr
    assert only(table("comm", trace), src=0)["bytes"] == 4096
    assert paths(trace)[1, 0, ".application"] == 600
    assert efficiencies(trace)[2] == pytest.approx(570 / 600)


def test_bad_lines_are_named_and_skipped(tmp_path):
    wanted = paths(write_paraver(tmp_path))
    bad = "3:1:1:1:1:5:5:1:1:9:1:6:6:8:0\n1:1:1:1:1:9:8:1\n2:1:1:1:1:5:x\n\0\0\0\n2:1:1:1:7:5:1:1\n"
    trace = write_paraver(tmp_path, HEADER + bad + RECORDS)
    assert re.search(r"app.prv:2: .* 5 such lines", pprof("--strict", trace, status=1).stderr)
    assert paths(trace) == wanted


@pytest.mark.parametrize("text, complaint", [
    ("", "#Paraver"), ("hello\n", "#Paraver"), (HEADER, "no events"),
    (HEADER.replace("1000_ns", "x"), "length"), (HEADER.replace("1:2(", "1:2000000000("), "tasks"),
    (HEADER.encode("utf-16"), "UTF-16")])
def test_what_is_no_trace(text, complaint, tmp_path):
    assert complaint in pprof(write_paraver(tmp_path, text), status=2).stderr


@needs_zlib
def test_compressed_and_cut(tmp_path):
    wanted = paths(write_paraver(tmp_path))
    (tmp_path / "app.prv").unlink()
    packed = gzip.compress((HEADER + RECORDS).encode(), 0)
    write_paraver(tmp_path, packed, name="app.prv.gz")
    for name in ("", "app.prv.gz", "app.pcf", "app"):
        assert paths(tmp_path / name) == wanted
    trace = write_paraver(tmp_path, packed[:-200], name="app.prv.gz")
    assert "cut short" in pprof("--strict", trace, status=1).stderr
    assert len(where(table("comm", trace), messages=1)) == 1


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_nothing_is_left_behind(tmp_path):
    scratch, data = tmp_path / "scratch", tmp_path / "data"
    scratch.mkdir()
    data.mkdir()
    trace = write_paraver(data)
    for report in ("waits", "pack", "mpi"):
        pprof(report, trace, env={"TMPDIR": scratch})
    assert len(list(data.iterdir())) == 3 and not list(scratch.iterdir())
    assert "TMPDIR" in pprof(trace, env={"TMPDIR": scratch / "absent"}, status=2).stderr

    os.mkfifo(data / "slow.prv")
    with subprocess.Popen([PPROF, data / "slow.prv"], env={"TMPDIR": scratch},
                          start_new_session=True) as process, open(data / "slow.prv", "w"):
        assert [path.stat().st_mode & 0o777 for path in scratch.iterdir()] == [0o700]
        os.killpg(process.pid, signal.SIGKILL)
    wait_until(lambda: not list(scratch.iterdir()))


@needs_zlib
@pytest.mark.parametrize("ranks, messages, size, published", [
    (2, 1156, 42519104, [0.99378252, 0.99760930, 0.99616405]),
    (4, 2556, 126528528, [0.97349953, 0.98687584, 0.98644580])])
def test_extraes_traces(ranks, messages, size, published):
    trace = outside_data("paraver") / f"epoch_{ranks}proc.prv.gz"
    paired = table("messages", "--strict", trace)
    assert (len(paired), sum(row["bytes"] for row in paired)) == (messages, size)
    assert sum(row["bytes"] for row in table("comm", trace)) == size
    assert efficiencies(trace) == pytest.approx(published, abs=1e-8)
