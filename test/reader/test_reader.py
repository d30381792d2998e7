"""The reader library, against pprof's own tables and planted values."""
import csv
import io
import re
import struct
import sys
from collections import Counter

import pytest

from support import tau_files
from support.build import BUILD, LIB, SOURCE
from support.commands import only, pprof, run, table
from support.exported import export, needs_otf2
from support.mpi import FIND_LIBRARIES, compile_serial
from support.paraver_files import write_paraver
from support.planted import Rank, Timer, root, write_run
from support.sample_run import REPORTS, hybrid_ranks, sample_ranks
from support.sample_trace import sample_job

READER = (*FIND_LIBRARIES, "-lprofread")
KINDS = ("enter leave call send post receive complete collective file one-sided value counter "
         "count thread flush mark").split()
NOT_TABLES = {"watch", "control", "view", "export", "pack", "db"}


def decode(field):
    if field.startswith("\x1d"):
        return struct.unpack("d", struct.pack("Q", int(field[1:])))[0]
    return int(field[1:]) if field.startswith("\x1c") else field


def dump(*words, **options):
    """Rows by their kind. The library must have added nothing to either stream."""
    result = run(compile_serial("reader/dump.c", *READER), *words, **options)
    *lines, rest = result.stdout.split("\x1e")
    assert (rest, result.stderr) == ("", "")
    rows = {kind: [] for kind in "rank absent node event header row value error warning".split()}
    for line in lines:
        *fields, kind = line.split("\x1f")
        rows[kind].append([decode(field) for field in fields])
    return rows


def assert_same_table(source, words, **options):
    rows = dump(source, "table", *words, **options)
    printed = pprof(words[0], source, *words[1:], "--format", "csv", "--raw", status=None)
    if printed.returncode == 2:
        assert f"pprof: {rows['error'][0][0]}\n" in printed.stderr and not rows["header"]
        return
    header, *expected = csv.reader(io.StringIO(printed.stdout, newline=""))
    assert rows["header"] == [header] and len(rows["row"]) == len(expected), words
    for got, texts in zip(rows["row"], expected):
        assert got == [type(cell)(text) for cell, text in zip(got, texts)], words


@pytest.fixture
def traced(tmp_path):
    return sample_job().write(tmp_path)


@pytest.fixture(params=["profile", "trace", "tau", "paraver",
                        pytest.param("otf2", marks=needs_otf2)])
def source(request, tmp_path):
    if request.param == "profile":
        return write_run(tmp_path, hybrid_ranks())
    if request.param == "tau":
        trees = [tau_files.rows_of(tau_files.sample_tree(rank), 9) for rank in range(2)]
        return tau_files.write_files(tmp_path, {
            f"profile.{rank}.0.0": tau_files.as_text(rows) for rank, rows in enumerate(trees)})
    if request.param == "paraver":
        return write_paraver(tmp_path)
    trace = sample_job().write(tmp_path)
    return trace if request.param == "trace" else export(trace, "otf2", tmp_path) / "traces.otf2"


def test_trees_and_ranks_equal_pprofs(source):
    rows = dump(source.name, "tree", cwd=source.parent)
    expected = {(row["rank"], row["thread"], row["path"]): row for row in table("callpath", source)
                if row["group"] != "CALLER"}
    checked = 0
    for rank, thread, path, group, calls, excl, incl, _, _, _, *counts in rows["node"]:
        if group == "MPI" and (rank, thread, path) not in expected:
            continue  # the report has put its callers in between
        row = expected[rank, thread, path]
        assert (group, calls, excl, incl) == tuple(
            row[column] for column in ("group", "calls", "excl_s", "incl_s"))
        for name, own, whole in zip(counts[::3], counts[1::3], counts[2::3]):
            assert (own, whole) == (row.get(f"excl_{name}", ""), row.get(f"incl_{name}", ""))
        checked += 1
    assert checked >= sum(row["group"] != "MPI" for row in expected.values()) and checked > 4
    assert sum(row[4] for row in rows["node"]) == sum(row["calls"] for row in expected.values())
    assert [row[:4] for row in rows["rank"]] == [
        [row["rank"], row["host"], row["status"], row["wall_s"]] for row in table("nodes", source)]


def test_planted_bytes_names_and_metadata(tmp_path):
    write_run(tmp_path, hybrid_ranks())
    rows = dump(tmp_path, "tree")
    send, = [row for row in rows["node"] if row[:3] == [1, 0, ".application => step => MPI_Send"]]
    assert send[4:10] == [20, 1.0, 1.0, 20480, 0, "app"]
    assert send[-3:] == ["cpu_time", 1.0, 1.0]
    assert {row[9] for row in rows["node"]} == {"app", "worker"}
    facts = rows["rank"][2][4:]
    assert dict(zip(facts[::2], facts[1::2]))["cpus"] == "2"
    assert dump(tmp_path, "metadata", "metadata.mesh")["value"] == [["fine"]]
    assert dump(tmp_path, "metadata", "threads")["value"] == [["8"]]
    assert "records no 'colour'" in dump(tmp_path, "metadata", "colour")["error"][0][0]


@pytest.mark.parametrize("window", [("0", "inf"), ("5e-7", "15")])
def test_events_equal_the_log(source, window):
    rows = dump(source, "events", *window)
    limits = ("--from", window[0], "--to", window[1]) if window[0] != "0" else ()
    if pprof("log", source, status=None).returncode:
        assert not rows["event"] and "trace" in rows["error"][0][0]
        return
    blanks = {"peer": -1, "tag": -1, "bytes_sent": 0, "bytes_recv": 0, "request": 0}
    columns = "time_s name detail peer tag comm bytes_sent bytes_recv request value".split()
    expected = [[row["rank"], row["thread"], KINDS.index(row["event"]) + 1,
                 *(blanks.get(key, "") if row[key] == "" else row[key] for key in columns)]
                for row in table("log", source, *limits)]
    assert rows["event"] == sorted(expected, key=lambda row: row[:2]) and len(expected) > 10


def test_every_report_gives_its_csv_or_its_error(source, tmp_path):
    names = re.findall(r"^  ([a-z]+) {2,}", pprof("--help").stdout, re.MULTILINE)
    assert {"flat", "waits", "heap"} <= set(names)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    for name in sorted(set(names) - NOT_TABLES):
        assert_same_table(source, [name], env={"TMPDIR": scratch})
    assert not list(scratch.iterdir())


def test_options_of_reports(tmp_path, traced):
    folder = write_run(tmp_path, hybrid_ranks(), name="hybrid.prof")
    for words in REPORTS:
        if len(words) > 1:
            assert_same_table(folder, words)
    assert_same_table(folder, ["diff", traced, "--by", "path"])
    assert_same_table(folder, ["flat", "--sort", "nothing"])
    assert_same_table(folder, ["flat", "--rnaks", "1"])
    assert_same_table(traced, ["flat", "--from", "2.5", "--to", "13", "1"])


@pytest.mark.parametrize("words, error", [
    (["export", "--to", "folded", "-o", "-"], "rather than a table"),
    (["watch"], "rather than a table"), (["flat", "--help"], "no table"),
    (["falt"], "did you mean 'flat'"), (["1"], "no report is called '1'"), ([""], "no report")])
def test_what_is_no_table_is_refused(traced, words, error):
    assert error in dump(traced, "table", *words)["error"][0][0]


def test_unreadable_and_damaged_runs(tmp_path):
    assert "nothing" in dump(tmp_path / "nothing", "tree")["error"][0][0]
    file = write_run(tmp_path, sample_ranks()) / "profile.pmpi"
    content = bytearray(file.read_bytes())
    content[content.rindex(b"MPI_Allreduce")] ^= 1
    file.write_bytes(content)
    rows = dump(tmp_path, "tree")
    assert [row[0] for row in rows["rank"]][:2] == [0, 1]
    assert "no intact profile of rank 3" in rows["absent"][-1][1]
    assert any("profile.pmpi" in text for text, in rows["warning"])


def test_the_hosts_locale_changes_nothing(tmp_path, traced):
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE")
    german = {"LOCPATH": tmp_path, "LC_ALL": "de_DE"}
    assert_same_table(traced, ["flat", "--from", "2.5"], env=german)


@pytest.mark.parametrize("mode", ["share", "blunder"])
def test_threads_and_mistakes_of_the_host(traced, mode):
    assert run(compile_serial("reader/host.c", *READER), mode, traced).stderr == ""


def test_the_host_outlives_every_failed_allocation(tmp_path):
    result = run(compile_serial("reader/host.c", *READER), "starve",
                 sample_job(steps=1).write(tmp_path))
    assert result.stderr == "" and int(result.stdout) > 100


def test_exports_are_the_headers_functions():
    declared = set(re.findall(r"\b(profread_\w+)\(", (SOURCE / "api/profread.h").read_text()))
    symbols = run("nm", "-D", "--defined-only", "-j", LIB / "libprofread.so").stdout.split()
    assert set(symbols) - {"PROFREAD_1"} == {f"{name}@@PROFREAD_1" for name in declared}
    assert "[libprofread.so.1]" in run("readelf", "-d", LIB / "libprofread.so").stdout
    run("c++", "-fsyntax-only", "-pedantic-errors", "-xc++", BUILD / "include/profread.h")


def test_the_example_agrees_with_pprof(traced):
    text = run(compile_serial("../share/examples/hot_paths.c", *READER), traced).stdout
    first = text[:text.index("rank 1, thread 0")]
    printed = {path: (float(seconds), int(calls)) for seconds, calls, path in
               re.findall(r"([\d.]+) s +(\d+) calls +\d+ bytes sent  (.*)", first)}
    assert printed == {row["path"]: (row["excl_s"], row["calls"])
                       for row in table("callpath", traced, 0) if row["excl_s"] >= 0.05 * 33}
    assert "largest message: 800 bytes to rank 1" in first
    assert f"parallel: {only(table('efficiency', traced), metric='parallel')['value']:.4f}" in text


def block_of_the_page(language):
    page = (SOURCE / "docs/reader.md").read_text()
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]


def test_the_pages_c_program(tmp_path):
    write_run(tmp_path, sample_ranks())
    (tmp_path / "tool.c").write_text(block_of_the_page("c"))
    lines = run(compile_serial(tmp_path / "tool.c", *READER), cwd=tmp_path).stdout.splitlines()
    assert Counter(lines) == Counter(["MPI_Allreduce 14", "MPI_Init 4", "MPI_Send 4"])
    nowhere = run(compile_serial(tmp_path / "tool.c", *READER), cwd=SOURCE / "api")
    assert nowhere.stderr == pprof(SOURCE / "api", status=2).stderr.removeprefix("pprof: ")


def test_the_pandas_recipe(tmp_path):
    if run(sys.executable, "-c", "import importlib.util as u; exit(not u.find_spec('pandas'))",
           status=None).returncode:
        pytest.skip("needs python3-pandas")
    write_run(tmp_path, [Rank(root(10, Timer("NA", 1 + 4 * rank), Timer("1e3", 2 + rank)))
                         for rank in range(2)])
    printed = run(sys.executable, "-c", block_of_the_page("python"), cwd=tmp_path,
                  env={"PATH": BUILD / "bin"}).stdout
    assert printed.split() == ["name", ".application", "2.5", "NA", "2.0", "1e3", "0.5"]
