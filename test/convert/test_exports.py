"""What each format holds, by readers other than pprof's, and that it all comes back."""
import re
import shutil
from collections import Counter

import pytest

from support import planted_trace as planted
from support.build import PPROF
from support.commands import only, pprof, run, table, where
from support.exported import FORMATS, events, export, needs_otf2, perfetto
from support.mpi import first_mpi, runs_in
from support.outside import outside_data
from support.planted import NO_FINALIZE
from support.planted_trace import Job

ODD_NAME = 'a "b", <c>: \\d %s é'
MESSAGES = [(1, 0, 100, 1.2, 2), (1, 0, 200, 1.4, 2),
            *((2, 1, 2**33 + step, 2 + step, 2.75 + step) for step in range(3))]
each_format = pytest.mark.parametrize("form", FORMATS)


def messages(source):
    return [(row["src"], row["dst"], row["bytes"], round(row["send_s"], 9), round(row["recv_s"], 9))
            for row in table("messages", source)]


def test_perfetto_has_every_event(every_kind):
    records = perfetto(every_kind)
    assert Counter(record["cat"] for record in where(records, ph="i")) == {
        "send": 6, "post": 3, "receive": 5, "complete": 11, "collective": 6, "file": 12,
        "one-sided": 6, "call": 1, "thread": 5, "mark": 1}
    assert [(record["name"], record["args"]["value"]) for record in where(records, ph="C")] == [
        ("PAPI_TOT_INS", 100), ("cpu_time", 1e9), (ODD_NAME, 0.1), ("residual", -1e300),
        ("cells", -5), ("PAPI_TOT_INS", 350), ("cpu_time", 3e9)]
    assert [only(records, ph=phase)["ts"] for phase in "be"] == [7.5e6, 7.75e6]
    assert only(where(records, ph="i"), pid=2, ts=5.8e6)["args"] == {
        "rank": 1, "action": "write", "bytes": 512, "offset": 4096, "file": ODD_NAME}
    assert {"worker", "rank 2 on node1"} <= {r["args"].get("name") for r in where(records, ph="M")}


def arrows(records):
    """As Perfetto finds them: each end belongs to the slice that is open on its thread."""
    stacks, ends = {}, {}
    for record in sorted(records, key=lambda record: record["ts"]):
        stack = stacks.setdefault(record["tid"], [])
        if record["ph"] == "B":
            stack.append(record["name"])
        elif record["ph"] == "E":
            assert stack.pop() == record["name"]
        elif record["ph"] in "sf":
            assert record["ph"] == "s" or record["bp"] == "e"
            ends.setdefault(record["id"], []).append((record["ph"], stack[-1], record["ts"] / 1e6))
    assert not any(stacks.values())
    return sorted(ends.values())


def test_perfetto_draws_an_arrow_for_each_message_with_both_ends(every_kind):
    synchronous = [[("s", "MPI_Ssend", 2 + step), ("f", "MPI_Recv", 2.75 + step)]
                   for step in range(3)]
    assert arrows(perfetto(every_kind)) == [[("s", "MPI_Isend", 1.2), ("f", "MPI_Waitall", 2)],
                                            [("s", "MPI_Send", 1.4), ("f", "MPI_Waitall", 2)],
                                            *synchronous]
    assert arrows(perfetto(every_kind, "--from", 2.5, "--to", 4.5)) == synchronous[1:2]
    assert arrows(perfetto(every_kind, "--ranks", "1-2")) == synchronous


@each_format
def test_round_trip_keeps_every_event(form, every_kind, tmp_path):
    copy = export(every_kind, form, tmp_path)
    assert events(copy) == events(every_kind)
    assert messages(copy) == MESSAGES
    for report in (["callpath"], ["events"], ["io"], ["waits"], ["comm"]):
        assert table(*report, copy) == table(*report, "--from", 0, every_kind)
    assert [row["host"] for row in table("nodes", copy)] == ["node0", "node0", "node1"]
    pprof("--strict", copy)


def two_ranks_that_wait(gap=None):
    """Rank 0 works for 1 s of each 2 s, and rank 1 for all of them."""
    job = Job(2)
    for rank, thread in enumerate(job.threads):
        thread.timer("MPI_Init", 0, 1)
        for start in (1, 3, 5):
            if start == gap:
                thread.switch(False, start)
                thread.switch(True, start + 2)
                continue
            with thread.call("MPI_Barrier", start + 1 + rank, start + 2):
                thread.collective(planted.BARRIER)
        thread.timer("MPI_Finalize", 7, 8)
    return job


@pytest.mark.parametrize("form", [form for form in FORMATS if form != "paraver"])
def test_a_gap_is_no_work_in_the_copy(form, tmp_path):
    copy = export(two_ranks_that_wait(gap=3).write(tmp_path), form, tmp_path)
    assert only(table("efficiency", copy), metric="parallel")["value"] == 0.75
    assert [row["paused_s"] for row in table("nodes", copy)] == [2, 2]
    assert "tracing off" in pprof("waits", copy).stderr


def test_native_keeps_what_the_run_lacks(tmp_path):
    job = two_ranks_that_wait()
    job.processes[0].status = NO_FINALIZE
    job.threads[0].timer("left out", 8, 9, traced=False)
    job.processes[1].attributes["trace.limited"] = "first"
    copy = export(job.write(tmp_path), "native", tmp_path)
    assert [row["status"][:6] for row in table("nodes", copy)] == ["exited", "comple"]
    notes = pprof("waits", copy).stderr
    assert "rank 0 is filtered" in notes and "rank 1 reached its size bound" in notes


@each_format
def test_window_and_ranks(form, every_kind, tmp_path):
    options = "--from", 2.5, "--to", 7.6, "--ranks", "1-2"
    copy = export(every_kind, form, tmp_path, *options)
    assert events(copy) == events(every_kind, *options, start=2.5)
    assert [row["rank"] for row in table("nodes", copy) if row["status"] == "complete"] == [1, 2]
    pprof("--strict", copy)
    assert messages(copy) == [(2, 1, 2**33 + 1, 0.5, 1.25), (2, 1, 2**33 + 2, 1.5, 2.25)]


@needs_otf2
@pytest.mark.skipif(not shutil.which("otf2-print"), reason="needs otf2-print, of otf2-tools")
def test_otf2_uses_its_own_records(every_kind, tmp_path):
    def printed(folder, *options):
        archive = export(every_kind, "otf2", folder, *options)
        return run("otf2-print", archive / "traces.otf2").stdout

    text = printed(tmp_path)
    assert Counter(re.findall(r"^([A-Z_]+) ", text, re.M)).items() >= {
        "MPI_ISEND": 1, "MPI_SEND": 4, "MPI_IRECV": 2, "MPI_RECV": 3, "MPI_IRECV_REQUEST": 3,
        "MPI_REQUEST_CANCELLED": 1, "MPI_COLLECTIVE_END": 3, "NON_BLOCKING_COLLECTIVE_COMPLETE": 3,
        "IO_OPERATION_COMPLETE": 6, "RMA_PUT": 3, "RMA_ATOMIC": 3, "METRIC": 7, "BUFFER_FLUSH": 1,
        "THREAD_CREATE": 1}.items()
    assert re.search(r"MPI_SEND +3 +2000000000 +Receiver: 1 \(.*<2>\).*Length: 8589934592", text)
    assert re.search(r"Operation: BCAST.*Root: 2 .*Sent: 8, Received: 16", text)
    # Other tools pair by order, so a receive whose send lies before the window must not count.
    text = printed(tmp_path / "window", "--from", 2.5, "--ranks", "1-2")
    assert re.findall(r"^MPI_RECV.*Length: (\d+)", text, re.M) == [str(2**33 + 1), str(2**33 + 2)]


def test_paraver_uses_its_own_records(every_kind, tmp_path):
    trace = export(every_kind, "paraver", tmp_path)
    header, *lines = trace.read_text().splitlines()
    assert header == "#Paraver (01/01/2026 at 12:00):10000000000_ns:2(3,1):1:3(2:1,1:1,1:2),2"
    assert lines[:2] == ["c:1:1:3:1:2:3", "c:1:2:2:2:3"]
    records = [[int(field) for field in line.split(":")] for line in lines[2:]]
    assert [record[5] for record in records] == sorted(record[5] for record in records)
    assert [(r[3] - 1, r[9] - 1, r[13], r[5] / 1e9, r[12] / 1e9) for r in records if r[0] == 3] \
        == MESSAGES
    states = Counter()
    for record in records:
        if record[0] == 1 and record[3] == 2:
            states[record[7]] += record[6] - record[5]
    assert sum(states.values()) == 10**10 and states[3] == 1.95e9 and states[14] == 1e9
    assert f"    {ODD_NAME}\n" in trace.with_suffix(".pcf").read_text()

    # Without our own types, it is a trace like Extrae's.
    trace.write_text("\n".join(
        line for line in (re.sub(r":9871\d{4}:-?\d+", "", line) for line in [header, *lines])
        if not re.fullmatch(r"2(:\d+){5}", line)) + "\n")
    assert messages(trace) == MESSAGES
    assert only(table("flat", trace), rank=0, thread=0, name=ODD_NAME)["excl_PAPI_TOT_INS"] == 250


@each_format
def test_hostile_names_stay_text(form, tmp_path):
    job = Job(1)
    names = ["two\nEVENT_TYPE\n0 1 x", "0   End", "MPI_Fake", "x" * 300000]
    for second, name in enumerate(names):
        job.threads[0].timer(name, second, second + 0.5, group="USER")
    job.threads[0].value("inf", float("inf"), 5)
    source = job.write(tmp_path)
    assert {record["name"] for record in where(perfetto(source), ph="B")} >= set(names)
    if form == "paraver":
        names[0] = r"two\x0aEVENT_TYPE\x0a0 1 x"
    rows = where(table("flat", export(source, form, tmp_path)), group="USER")
    assert {row["name"]: row["incl_s"] for row in rows} == dict.fromkeys(names, 0.5)


@each_format
def test_nothing_is_replaced_unasked(form, every_kind, tmp_path):
    copy = export(every_kind, form, tmp_path, "--to", 1)
    before = events(copy)
    assert "--force" in pprof("export", "--to", form, "-o", copy, every_kind, status=2).stderr
    assert events(copy) == before
    assert events(export(every_kind, form, tmp_path, "--force")) == events(every_kind)
    assert not list(tmp_path.rglob(".pprof-export*"))


@each_format
def test_a_full_disk_leaves_nothing(form, every_kind, tmp_path):
    pprof("messages", every_kind)
    result = run("sh", "-c", 'trap "" XFSZ; ulimit -f 1; exec "$@"', "-", PPROF, "export", "--to",
                 form, "-o", tmp_path / "out", every_kind, status=2)
    assert "cannot write" in result.stderr and not list(tmp_path.iterdir())


def test_more_than_fits_in_memory(tmp_path):
    job = Job(2)
    for step in range(400):
        job.threads[step % 2].timer(f"step {step % 7}", step, step + 0.5)
    lines = export(job.write(tmp_path), "paraver", tmp_path).read_text().splitlines()
    count, header = 600000, "#Paraver (01/02/2030 at 12:00):600000_ns:0:1:2(1:0,1:0)\n"
    assert sum(":60000019:" in line for line in lines) == 800
    (tmp_path / "large.prv").write_text(header + "".join(
        f"2:0:1:{1 + at % 2}:1:{at}:60000019:{(at + 1) // 2 % 2}\n" for at in range(count, 0, -1)))
    copy = export(tmp_path / "large.prv", "paraver", tmp_path, "--force")
    for row in where(table("flat", copy), name="User function 1"):
        assert (row["calls"], row["incl_s"]) == (count // 4, pytest.approx(count / 2e9))


@pytest.fixture(scope="module")
def real_run(tmp_path_factory):
    folder, mpi = tmp_path_factory.mktemp("real"), first_mpi()
    mpi.profrun(2, "--trace", "--heap", mpi.compile("tracing/orders.c", "-w"), cwd=folder)
    return runs_in(folder)[0]


@each_format
def test_round_trip_of_a_real_run(form, real_run, tmp_path):
    copy = export(real_run, form, tmp_path)
    assert events(copy) == events(real_run)
    assert len(messages(copy)) == 360
    assert "tracing off" not in pprof("waits", copy).stderr
    for rank in table("heap", real_run):
        assert only(table("events", copy), rank=rank["rank"], name="heap bytes")["max"] \
            == rank["peak_bytes"]
    if form == "native":
        sites = [{(row["name"], row["function"], row["line"])
                  for row in table("mpi", "--sites", source)} for source in (copy, real_run)]
        assert sites[0] == sites[1] and (copy / "symbols.pmpi").exists()


@each_format
@pytest.mark.parametrize("folder, name", [
    pytest.param("otf2", "ping-pong-papi", marks=needs_otf2), ("paraver", "epoch_2proc.prv.gz")])
def test_round_trip_of_other_tools_traces(form, folder, name, tmp_path):
    source = outside_data(folder) / name
    assert events(export(source, form, tmp_path)) == events(source)
