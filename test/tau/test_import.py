"""TAU's formats, with planted values."""
import random
import statistics

import pytest
from pytest import approx

from support.build import has
from support.commands import only, pprof, table, where
from support.planted import Rank, root, write_run
from support.sample_run import REPORTS
from support.tau_files import (ROOT, Call, Row, as_text, as_xml, rows_of, sample_events,
                               sample_tree, write_files)

needs_xml = pytest.mark.skipif(not has("EXPAT"), reason="this build lacks expat")
FORMS = ["text", "metrics", pytest.param("merged", marks=needs_xml),
         pytest.param("snapshot", marks=needs_xml)]


def write(folder, threads, form="text"):
    """`threads` maps (node, context, thread) to (rows, events)."""
    def name(prefix, place):
        return ".".join(map(str, (prefix, *place)))

    if form == "merged":
        return write_files(folder, {"tauprofile.xml": as_xml(dict(reversed(threads.items())))})
    for place, (rows, events) in threads.items():
        text = as_text(rows, events, {"Hostname": f"node{place[0]}"})
        write_files(folder, {
            "text": {name("profile", place): text},
            "metrics": {name("MULTI__TIME/profile", place): text,
                        name("MULTI__A/profile", place): as_text(rows[::-1], metric="A")},
            "snapshot": {name("snapshot", place): as_xml({place: (rows[:1], {})}, owner="own")
                         + as_xml({place: (rows, events)}, owner="own")},
        }[form])
    return folder


def write_sample(folder, form="text", depth=0):
    return write(folder, {(rank, 0, 0): (rows_of(sample_tree(rank), depth), sample_events(rank))
                          for rank in range(2)}, form)


def write_rows(folder, rows, events=None, form="text"):
    return write(folder, {(0, 0, 0): (rows, events or {})}, form)


def figures(rows, key="name"):
    return {row[key]: (row["calls"], round(row["excl_s"] * 1e6, 3), round(row["incl_s"] * 1e6, 3))
            for row in rows}


def spelt(name):
    return name.replace(ROOT, ".application").replace("()", "").rstrip()


def paths_of(tree):
    return {" => ".join(map(spelt, path)): (call.calls, call.own, call.total)
            for path, call in tree.walk()}


@pytest.mark.parametrize("depth", [0, 2, 100])
@pytest.mark.parametrize("form", FORMS)
def test_flat_rows_are_the_stated_ones(tmp_path, form, depth):
    rows = table("flat", "--strict", write_sample(tmp_path, form, depth))
    for rank in range(2):
        assert figures(where(rows, rank=rank)) == {
            spelt(row.name): (row.calls, row.excl, row.incl) for row in rows_of(sample_tree(rank))}
    assert only(rows, rank=0, name="step")["subrs"] == 15
    assert only(rows, rank=0, name="MPI_Init")["group"] == "MPI"


@pytest.mark.parametrize("form", FORMS)
def test_every_report_works_and_writes_nothing(tmp_path, form):
    files = sorted(write_sample(tmp_path, form, depth=2).rglob("*"))
    for report in REPORTS:
        result = pprof(*report, "--strict", tmp_path)
        assert result.stdout or "note:" in result.stderr
        assert "warning" not in result.stderr
    assert sorted(tmp_path.rglob("*")) == files


@pytest.mark.parametrize("depth", [2, 3, 100])
def test_cut_paths_are_joined_where_that_is_exact(tmp_path, depth):
    assert figures(table("callpath", write_sample(tmp_path, depth=depth), 0), "path") == \
        paths_of(sample_tree())


def test_ambiguous_paths_are_not_guessed(tmp_path):
    def shared(time):
        return Call("shared", time, [Call("leaf", 10 * time)])

    tree = Call(ROOT, 1, [Call("a", 2, [shared(3)]), Call("b", 4, [shared(5)])])
    paths = figures(table("callpath", write_rows(tmp_path, rows_of(tree, 2))), "path")
    assert paths[".application => a => shared"] == (1, 3, 33)
    assert paths[".application => b => shared"] == (1, 5, 55)
    assert [(path, paths[path]) for path in paths if path.endswith("leaf")] == \
        [(".application => ... => shared => leaf", (2, 80, 80))]
    assert sum(exclusive for _, exclusive, _ in paths.values()) == tree.total
    assert "TAU_CALLPATH_DEPTH" in pprof("callpath", tmp_path).stderr
    assert figures(table("callpath", "--invert", tmp_path), "path")["shared"] == (2, 8, 88)

    write_rows(tmp_path, [row for row in rows_of(tree, 2) if row.name != "b => shared"])
    assert only(table("callpath", tmp_path), calls=2)["path"].endswith("... => shared => leaf")


@pytest.mark.parametrize("depth", [0, 2, 3, 100])
def test_recursion_counts_once(tmp_path, depth):
    call = Call("f", 1)
    for _ in range(6):
        call = Call("f", 1, [call])
    write_rows(tmp_path, rows_of(Call(ROOT, 2, [call]), depth))
    assert figures(table("flat", tmp_path))["f"] == (7, 7, 7)
    assert sum(row["excl_s"] for row in table("callpath", tmp_path)) == approx(9e-6)


@pytest.mark.parametrize("depth", [2, 3, 4])
def test_every_restored_path_is_true(tmp_path, depth):
    generator = random.Random(depth)

    def call(name, levels):
        names = generator.sample("abcdefghijkl", generator.randrange(3) if levels else 0)
        return Call(name, generator.randrange(1, 99), [call(name, levels - 1) for name in names],
                    calls=generator.randrange(1, 5))

    trees = [call(ROOT, 6) for _ in range(200)]
    write(tmp_path, {(rank, 0, 0): (rows_of(tree, depth), {}) for rank, tree in enumerate(trees)})
    rows, restored = table("callpath", tmp_path), 0
    for rank, tree in enumerate(trees):
        shown, true = figures(where(rows, rank=rank), "path"), paths_of(tree)
        assert sum(exclusive for _, exclusive, _ in shown.values()) == tree.total
        for path, (calls, exclusive, _) in shown.items():
            ending = path.rpartition("...")[2]
            meant = [true[whole] for whole in true if whole.endswith(ending)]
            if calls:
                assert (calls, exclusive) == tuple(map(sum, zip(*meant)))[:2], path
            restored += ending == path and path.count("=>") >= depth
    assert restored > 100


def test_flat_profiles_claim_no_callers(tmp_path):
    assert only(table("callpath", write_sample(tmp_path), 0), calls=5, excl_s=0.004)["path"] == \
        ".application => ... => compute"
    tree = Call(ROOT, 1, [Call("a", 2, calls=3), Call("b", 4)])
    assert figures(table("callpath", write_rows(tmp_path, rows_of(tree)), 0), "path") == \
        paths_of(tree)


def test_profile_without_a_root(tmp_path):
    write_rows(tmp_path, rows_of(Call("main", 1, [Call("a", 2, [Call("b", 4)])]), 2))
    assert figures(table("flat", tmp_path)) == {"main": (1, 1, 7), "a": (1, 2, 6), "b": (1, 4, 4)}
    assert table("callpath", tmp_path)[-1]["path"] == ".application => main => a => b"
    assert table("nodes", tmp_path)[0]["wall_s"] == 7e-6


def test_profile_with_paths_alone(tmp_path):
    rows = rows_of(sample_tree(), 100)
    expected = figures(table("flat", write_rows(tmp_path, rows)))
    write_rows(tmp_path, [row for row in rows if row.name.startswith(ROOT)])
    assert figures(table("flat", tmp_path)) == expected


@pytest.mark.parametrize("form", FORMS)
def test_odd_names(tmp_path, form):
    names = ['say "hi" 1 2 3', 'x" 1 0 5 5 0 GROUP="Y', "a<b, c>::d(&) [{f.c} {1,2}-{3,4}]",
             "größe 解", "caf\udce9", "two\nlines", "  indented", "f()", "x => y", "0 aggregates",
             "# a", "a => b"]
    tree = Call(ROOT, 1, [Call(name, 2, calls=2 + index) for index, name in enumerate(names)])
    write_rows(tmp_path, rows_of(tree, 100), {name: [1] for name in names}, form)
    assert pprof("--strict", tmp_path).stderr == ""
    assert {row["name"]: row["calls"] for row in table("flat", tmp_path)} == \
        {".application": 1, **{name: 2 + index for index, name in enumerate(names)}}
    assert {row["name"] for row in table("events", tmp_path)} == set(names)
    assert len(table("callpath", tmp_path)) == 1 + len(names)


def test_the_default_report_shows_source_lines_on_request(tmp_path):
    name = "Loop: f() [{a.c} {3,1}-{9,1}] <n=2>"
    write_rows(tmp_path, rows_of(Call(ROOT, 1, [Call(name, 2)]), 100), {}, FORMS[0])
    assert " Loop: f() <n=2>\n" in pprof(tmp_path).stdout
    assert f" {name}\n" in pprof("-a", tmp_path).stdout
    assert only(table(tmp_path), name=name)["calls"] == 1


def test_mpi_figures(tmp_path):
    write_sample(tmp_path)
    assert [(row["host"], row["wall_s"], row["mpi_s"]) for row in table("nodes", tmp_path)] == \
        [("node0", 0.01, 0.0053), ("node1", 0.01, 0.0043)]
    assert {row["name"]: (row["calls"], row["time_s"], row["bytes_sent"], row["bytes_recv"])
            for row in table("mpi", tmp_path, 0)} == {
        "MPI_Sendrecv": (5, 0.003, 5120, 5120), "MPI_Allreduce": (5, 0.0003, 40, 40),
        "MPI_Init": (1, 0.0015, "", ""), "MPI_Finalize": (1, 0.0005, "", "")}
    assert [(row["src"], row["dst"], row["messages"], row["bytes"])
            for row in table("comm", tmp_path)] == [(0, 1, 5, 5120), (1, 0, 5, 5120)]
    efficiency = {row["metric"]: row["value"] for row in table("efficiency", tmp_path)}
    assert efficiency["load_balance"] == approx(5200 / 5700)
    assert efficiency["communication"] == approx(5700 / 8000)


def test_what_tau_does_not_say_stays_empty(tmp_path):
    tree = Call(ROOT, 1, [Call("MPI_Send()", 1), Call("MPI_Isend()", 1)])
    write_rows(tmp_path, rows_of(tree), {
        "Message size sent to all nodes": [1, 900], "Message size sent to node 0": [1, 900],
        "Bytes Written <file=out.dat>": [10, 20], "Bytes Written <file=out.dat> : f<int>": [10]})
    assert [row["bytes_sent"] for row in table("mpi", tmp_path)] == ["", ""]
    row, = table("comm", "--by", "size", tmp_path)
    assert (row["size"], row["bytes"]) == ("", 901)
    row, = table("io", tmp_path)
    assert (row["file"], row["calls"], row["bytes"], row["time_s"]) == ("out.dat", 2, 30, "")


@pytest.mark.parametrize("form", FORMS)
def test_events(tmp_path, form):
    row = only(table("events", write_sample(tmp_path, form), 1), name="residual")
    assert (row["count"], row["min"], row["max"], row["mean"]) == (4, 1, 9, 4)
    assert row["stddev"] == approx(statistics.pstdev([1, 2, 4, 9]))


def test_phases(tmp_path):
    write_rows(tmp_path, [
        Row(ROOT, 1, 1, 1, 10, "TAU_DEFAULT|TAU_PHASE"), Row("f", 3, 0, 7, 7),
        Row("setup", 1, 3, 2, 9, "TAU_USER | TAU_PHASE"),
        Row(f"{ROOT} => setup", 1, 3, 2, 9, "TAU_CALLPATH|TAU_USER"),
        Row("setup => f", 3, 0, 7, 7, "TAU_CALLPATH|TAU_USER")])
    assert figures(where(table("phases", tmp_path), phase="setup")) == \
        {"setup": (1, 2, 9), "f": (3, 7, 7)}


def test_throttled_timers_and_repeated_time(tmp_path):
    write_rows(tmp_path, [
        Row(ROOT, 1, 9, 1, 10), Row("MPI_Test() [THROTTLED]", 9, 0, 9, 9, "TAU_DISABLE"),
        Row(f"{ROOT} => MPI_Test()  ", 9, 0, 9, 9, "TAU_CALLPATH|MPI"),
        Row("MPI_Test()   [ <n> = <1> ]", 9, 0, 9, 9, "TAU_PARAM | MPI")])
    assert table("nodes", tmp_path)[0]["mpi_s"] == 9e-6
    assert [row["path"] for row in table("callpath", tmp_path)] == \
        [".application", ".application => MPI_Test [THROTTLED]"]
    assert "stopped measuring" in pprof(tmp_path).stderr


def test_several_metrics(tmp_path):
    for metric, factor in {"CPU_TIME": 2, "TIME": 1, "perf::CYCLES": 1e15}.items():
        rows = [Row(ROOT, 1, 1, factor, 4 * factor), Row("f", 1, 0, 3 * factor, 3 * factor)]
        write_files(tmp_path, {f"MULTI__{metric.replace(':', '_')}/profile.0.0.0":
                               as_text(rows, metric=metric)})
    for folder in ("", "MULTI__perf__CYCLES"):
        row = only(table("flat", tmp_path / folder), name=".application")
        assert (row["incl_s"], row["excl_CPU_TIME"], row["incl_perf::CYCLES"]) == \
            (4e-6, 2e-6, 4 * 10**15)
    assert only(table("flat", tmp_path / "MULTI__CPU_TIME"), name="f")["excl_s"] == 6e-6


@needs_xml
def test_several_metrics_in_xml(tmp_path):
    threads = {(0, 0, 0): ([Row(ROOT, 1, 0, 1.5, 1.5)], {})}
    write_files(tmp_path, {"old.xml": as_xml(threads, {"PAPI_FP_OPS": 100, "TIME": 1})})
    row, = table("flat", tmp_path / "old.xml")
    assert (row["excl_s"], row["excl_PAPI_FP_OPS"]) == (1.5e-6, 150)


def test_counts_are_not_taken_for_times(tmp_path):
    write_files(tmp_path, {"profile.0.0.0": as_text([Row(ROOT, 1, 0, 5, 5)], metric="PAPI_X")})
    row, = table("flat", tmp_path)
    assert (row["excl_s"], row["excl_PAPI_X"]) == (0, 5)
    assert "measured no time" in pprof(tmp_path).stderr


@pytest.mark.parametrize("form", FORMS)
def test_threads_and_contexts(tmp_path, form):
    places = [(0, 0, 0), (0, 0, 2), (0, 0, 10), (0, 1, 0)]
    write(tmp_path, {place: ([Row(ROOT, 1, 0, 1 + index, 1 + index)], {})
                     for index, place in enumerate(places)}, form)
    assert [(row["thread"], row["excl_s"], row["thread_name"]) for row in table("flat", tmp_path)] \
        == [(0, 1e-6, ""), (2, 2e-6, ""), (10, 3e-6, ""), (11, 4e-6, "context 1, thread 0")]


@pytest.mark.parametrize("text", [
    b'1 templated_functions\n# Name Calls Subrs Excl Incl ProfileCalls\n"f " 2 0 1.5 1500 0\n',
    b'1 templated_functions\n# Name Calls Subrs Excl Incl SumExclSqr ProfileCalls\n'
    b'"f" 2 0 1.5 1500 2.25 0 GROUP="A" \n',
    b'1 templated_functions\n# Name\n"f" 2 0 1.5 1500 2 GROUP="A" \n1 1000\n0.5 500\n',
    b'1 templated_functions_MULTI_GET_TIME_OF_DAY\n#\n"f" 2.0 0 15E-01 1.5E+03 0 GROUP="A"\n',
    b'\xef\xbb\xbf1 templated_functions_MULTI_TIME\r\n#\r\n"f"\t2  0 1,5 1500 0 GROUP="A" \r\n\r\n',
    b'1 templated_functions_MULTI_TIME\r#\r"f" 2 0 1.5 1500 0 GROUP="A" \r',
])
def test_dialects(tmp_path, text):
    write_files(tmp_path, {"profile.-1.0.0": text + b"0 aggregates"})
    assert figures(table("flat", "--strict", tmp_path, 0)) == {"f": (2, 1.5, 1500)}


@pytest.mark.parametrize("form", FORMS)
def test_crlf(tmp_path, form):
    write_sample(tmp_path, form, depth=2)
    reports = [table(report, tmp_path) for report in ("flat", "callpath", "events", "nodes")]
    for file in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert [table(report, "--strict", tmp_path)
            for report in ("flat", "callpath", "events", "nodes")] == reports


def test_metadata(tmp_path):
    for rank in range(2):
        write_files(tmp_path, {f"profile.{rank}.0.0": as_text([Row(ROOT, 1, 0, 1, 1)], {}, {
            "Command Line": './app <in "a&b"', "Note": "x\n& y", "Core": rank, "pid": 7,
            "Starting Timestamp": 1614611761048525, "TAU Version": "2.29"})})
    info = {row["key"]: row["value"] for row in table("info", tmp_path)}
    assert info.items() >= {
        "command": './app <in "a&b"', "metadata.Note": "x\n& y", "metadata.Core of rank 1": 1,
        "started": "2021-03-01T15:16:01Z", "written_by": "TAU 2.29", "ranks": 2}.items()


def test_merged_metadata(tmp_path):
    write_files(tmp_path, {
        f"profile.{rank}.0.0": as_text([Row(ROOT, 1, 0, 1, 1)], {}, own) for rank, own in enumerate(
            [{"Hostname": "a", "pid": 7}, {"pid": 8}, {"Hostname": "b", "pid": 9}, {"Note": 1}])})
    assert [row["host"] for row in table("nodes", tmp_path)] == ["a", "a", "b", "(unknown)"]


def test_ways_to_name_the_files(tmp_path):
    write_sample(tmp_path)
    write_files(tmp_path, {"dump.0.0.0": as_text([Row(ROOT, 1, 0, 1, 1)]), **dict.fromkeys(
        ["profile.0.0.0~", "profile.2.0.0.bak", "profile.txt", "profile.3.0", "._profile.4.0.0",
         "MULTI__X/notes", "pprof.txt"], b"stray")})
    expected = table("flat", "--strict", tmp_path)
    assert {row["rank"] for row in expected} == {0, 1}
    assert table("flat", cwd=tmp_path) == table("flat", "-f", "profile", cwd=tmp_path) == expected
    assert table("flat", tmp_path / "profile.1.0.0") == table("flat", "-f", tmp_path) == expected
    assert "-f dump" in pprof(cwd=tmp_path).stderr
    assert len(table("flat", "-f", tmp_path / "dump")) == 1

    write_run(tmp_path, [Rank(root(5))])
    assert table("flat", tmp_path)[0]["excl_s"] == 5
    assert "also holds TAU's" in pprof(tmp_path).stderr
    assert table("flat", "-f", tmp_path / "profile") == expected


def test_files_left_by_an_earlier_run(tmp_path):
    for rank, start in enumerate([10**15, 10**15 + 5, 10**15 - 10**9]):
        write_files(tmp_path, {f"profile.{rank}.0.0": as_text([Row(ROOT, 1, 0, 9, 9)], {}, {
            "Starting Timestamp": start, "Ending Timestamp": start + 9})})
    warning, = pprof(tmp_path).stderr.splitlines()
    assert "profile.2.0.0" in warning and "another run" in warning
