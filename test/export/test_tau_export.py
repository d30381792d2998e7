"""`export --to tau`, read back by the rules of TAU's own readers."""
import re
import statistics
from xml.etree import ElementTree

import pytest
from pytest import approx

from support.commands import pprof
from support.planted import Event, Rank, Timer, root, write_run
from support.sample_run import hybrid_ranks, sample_ranks

ROOT = ".TAU application"


class TauFile:
    """A name ends at the third quote from the end of its line, and an event's at the last."""

    def __init__(self, path):
        lines = path.read_text(encoding="utf-8").split("\n")
        count, self.version = lines[0].split()
        assert len(self.version) < 64 and max(map(len, lines[2:])) < 65535
        columns, metadata = lines[1].split(" # ", 1)
        assert columns == "# Name Calls Subrs Excl Incl ProfileCalls"
        self.metadata = {pair.findtext("name"): pair.findtext("value")
                         for pair in ElementTree.fromstring(metadata)}
        self.timers, self.groups, self.events = {}, {}, {}
        for line in lines[2:2 + int(count)]:
            name, values, groups = re.fullmatch(r'"(.+)" ([^"]*) 0 GROUP="([^"]+)" ', line).groups()
            assert name not in self.timers
            self.timers[name] = tuple(map(float, values.split()))
            self.groups[name] = groups
        aggregates, *events, last = lines[2 + int(count):]
        assert (aggregates, last) == ("0 aggregates", "")
        if events:
            assert events[:2] == [f"{len(events) - 2} userevents",
                                  "# eventname numevents max min mean sumsqr"]
        for line in events[2:]:
            name, values = line[1:].rsplit('"', 1)
            self.events[name] = tuple(map(float, values.split()))


def export(tmp_path, ranks, *options, **facts):
    run = write_run(tmp_path, ranks, **facts)
    result = pprof("export", "--to", "tau", "-o", tmp_path / "out", run, *options)
    assert result.stdout == ""
    return tmp_path / "out", result


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_flat_and_call_path_entries(tmp_path):
    tree = root(10, Timer("a", 6, [Timer("b", 4, [Timer("a", 1, calls=5)], calls=3)], calls=2),
                Timer("b", 0.000001234, group="IO|SLOW"))
    out, _ = export(tmp_path, [Rank(tree)])
    assert names_in(out) == ["profile.0.0.0"]
    file = TauFile(out / "profile.0.0.0")
    assert file.version == "templated_functions_MULTI_TIME"
    assert file.timers == {
        ROOT: (1, 3, 3999998.766, 10e6), "a": (7, 3, 3e6, 6e6),
        "b": (4, 5, 3000001.234, 4000001.234), f"{ROOT} => a": (2, 3, 2e6, 6e6),
        f"{ROOT} => a => b": (3, 5, 3e6, 4e6), f"{ROOT} => a => b => a": (5, 0, 1e6, 1e6),
        f"{ROOT} => b": (1, 0, 1.234, 1.234)}
    assert (file.groups["a"], file.groups[f"{ROOT} => a"]) == ("USER", "TAU_CALLPATH|USER")


def test_counters_get_folders(tmp_path):
    out, _ = export(tmp_path, sample_ranks())
    assert names_in(out) == ["MULTI__CPU_TIME", "MULTI__PAPI_TOT_CYC", "MULTI__PAPI_TOT_INS",
                             "MULTI__TIME"]
    for metric, value in ("TIME", 3e6), ("CPU_TIME", 3e6), ("PAPI_TOT_INS", 9000):
        file = TauFile(out / f"MULTI__{metric}/profile.1.0.0")
        assert file.metadata["Metric Name"] == metric
        assert file.timers["compute"] == (10, 0, value, value)
        # Two call sites, and none of the functions above them.
        assert file.timers[f"{ROOT} => step => MPI_Send()"] == approx((20, 0, value / 3, value / 3))
        assert file.groups["MPI_Send()"] == "MPI"


def test_counter_names_that_no_folder_can_have(tmp_path):
    names = ["perf::A/B", "perf::A:B", "x" * 100, "TIME"]
    rank = Rank(root(1, counts=(1, 2, 3, 4)), counters=dict.fromkeys(names, 0))
    out, _ = export(tmp_path, [rank])
    files = [TauFile(folder / "profile.0.0.0") for folder in out.iterdir()]
    assert {(file.metadata["Metric Name"], file.timers[ROOT][2]) for file in files} == {
        ("TIME", 1e6), *zip(names, (1, 2, 3, 4))}


def test_threads_events_and_metadata(tmp_path):
    ranks = hybrid_ranks()
    ranks[2].attributes["metadata.<odd>"] = "a & b\n\udcff"
    out, _ = export(tmp_path, ranks, **{"param.n": 800})
    main, worker = (TauFile(out / f"MULTI__TIME/profile.2.0.{thread}") for thread in (0, 1))
    values = [0.5, -1.25e-7, 2]
    assert main.events["residual"] == approx(
        (3, 2, -1.25e-7, statistics.mean(values), sum(value**2 for value in values)))
    [(context, cells)] = worker.events.items()
    assert context.startswith(f"cells : {ROOT} => output [1] => omp parallel at ")
    assert cells == (2, 3, 1, 2, 10)
    assert worker.metadata.items() >= {
        "Hostname": "node1", "Command Line": "./app", "Thread Name": "worker", "mesh": "fine",
        "n": "800", "<odd>": "a & b\\x0a\\xff", "Status": "complete"}.items()


@pytest.mark.parametrize("name, written", [
    ('say "hi" twice', 'say "hi" twice'), ('"', '"'), ("größe 解", "größe 解"),
    ("two\nlines", "two\\x0alines"), ("a => b", "a = > b"), ("", "(unnamed)"),
    ("\udcff", "\\xff"), ("é" * 40000, "é" * 29998 + "...")], ids=range(8))
def test_awkward_names(tmp_path, name, written):
    out, _ = export(tmp_path, [Rank(root(2, Timer(name, 1, group='"g"\n'),
                                         events=[Event(name, [3])]))])
    file = TauFile(out / "profile.0.0.0")
    assert file.timers[written] == (1, 0, 1e6, 1e6)
    assert file.events == {written.replace("= >", "=>"): (1, 3, 3, 3, 9)}


def test_paths_too_long_for_tau_are_left_out(tmp_path):
    tree = Timer("x" * 1000, 1)
    for _ in range(99):
        tree = Timer("x" * 1000, 1, [tree])
    out, result = export(tmp_path, [Rank(root(1, tree))])
    assert TauFile(out / "profile.0.0.0").timers["x" * 1000] == (100, 99, 1e6, 1e6)
    assert "are left out" in result.stderr


def test_selected_ranks_keep_their_numbers(tmp_path):
    out, result = export(tmp_path, [Rank(root(1))] * 4, "--ranks", "1,3")
    assert names_in(out) == ["profile.1.0.0", "profile.3.0.0"]
    assert "stops at the first gap" in result.stderr


def test_an_earlier_export_goes_only_by_force(tmp_path):
    out, _ = export(tmp_path, sample_ranks())
    for folder in out, out / "MULTI__TIME":
        (folder / "notes.txt").write_text("mine")
    small = write_run(tmp_path, [Rank(root(1))], name="small.prof")
    before = sorted(out.rglob("*"))
    error, = pprof("export", "--to", "tau", "-o", out, small, status=2).stderr.splitlines()
    assert "--force" in error
    assert sorted(out.rglob("*")) == before
    pprof("export", "--to", "tau", "-o", out, small, "--force")
    assert sorted(str(path.relative_to(out)) for path in out.rglob("*")) == [
        "MULTI__TIME", "MULTI__TIME/notes.txt", "notes.txt", "profile.0.0.0"]
    assert "the run being read" in pprof("export", "--to", "tau", "-o", small, small, "--force",
                                         status=2).stderr
