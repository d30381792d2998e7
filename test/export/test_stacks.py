"""`export --to folded` and `--to callgrind`, and what all exports do with their output."""
import re
import shutil

import pytest

from support.build import PPROF
from support.commands import pprof, run
from support.planted import Rank, Timer, root, write_run
from support.sample_run import sample_ranks


@pytest.fixture
def recursive(tmp_path):
    """Two ranks, the second twice as slow, each with a worker that runs under `a`."""
    def rank(scale):
        inner = Timer("b", 4 * scale, [Timer("a", scale, calls=5)], calls=3)
        worker = root(scale, Timer("a", scale / 2, [Timer("w", scale / 2)], calls=0))
        return Rank(root(10 * scale, Timer("a", 6 * scale, [inner], calls=2)), [worker])
    return write_run(tmp_path, [rank(1), rank(2)])


def folded(*arguments):
    lines = pprof("export", "--to", "folded", *arguments).stdout.split("\n")[:-1]
    return {path: int(value) for path, value in (line.rsplit(" ", 1) for line in lines)}


def annotated(file, *options):
    """Each function's costs, by callgrind_annotate."""
    if not shutil.which("callgrind_annotate"):
        pytest.skip("callgrind_annotate is not installed (Debian: valgrind)")
    result = run("callgrind_annotate", "--threshold=100", "--show-percs=no", *options, file)
    assert result.stderr == ""
    rows = re.findall(r"^([\d, ]+) (?:\?\?\?:(.*) \[.*\]|PROGRAM TOTALS)$", result.stdout, re.M)
    return {name: [int(cost) for cost in costs.replace(",", "").split()] for costs, name in rows}


def test_folded_adds_up_ranks_and_threads(recursive):
    assert folded(recursive) == {
        ".application": 13500000, ".application;a": 6000000, ".application;a;b": 9000000,
        ".application;a;b;a": 3000000, ".application;a;w": 1500000}
    assert folded(recursive, 1)[".application;a;b"] == 6000000
    assert folded(recursive, "--by", "rank")["rank 1;.application"] == 9000000
    assert folded(recursive, "--by", "thread")["rank 0;thread 1;.application"] == 500000


def test_folded_counters(tmp_path):
    sample = write_run(tmp_path, sample_ranks())
    assert folded(sample, "--counter", "papi_tot_ins")[".application;step;compute"] == 42000
    assert folded(sample, "--counter", "cpu_time") == folded(sample)
    assert "it has PAPI_TOT_INS, PAPI_TOT_CYC, cpu_time" in pprof(
        "export", "--to", "folded", "--counter", "x", sample, status=2).stderr


def test_awkward_names(tmp_path):
    names = ["a;b", "x\ny", "step 7", "", "(3) z", " lead"]
    planted = write_run(tmp_path, [Rank(root(6, *(Timer(name, 1) for name in names)))])
    assert list(folded(planted)) == [f".application;{name}" for name in (
        "a,b", "x\\x0ay", "step_7", "(unnamed)", "(3) z", "lead")]
    pprof("export", "--to", "callgrind", "-o", tmp_path / "out", planted)
    assert [name for name, [cost] in sorted(annotated(tmp_path / "out").items())
            if cost == 10**9] == ["(3) z", "(unnamed)", "a;b", "lead", "step 7", "x\\x0ay"]


def test_callgrind_counts_recursion_once(recursive, tmp_path):
    out = tmp_path / "callgrind.out"
    pprof("export", "--to", "callgrind", "-o", out, recursive)
    assert annotated(out) == {"": [33e9], ".application": [13.5e9], "a": [9e9], "b": [9e9],
                              "w": [1.5e9]}
    assert annotated(out, "--inclusive=yes") == {
        "": [33e9], ".application": [33e9], "a": [19.5e9], "b": [12e9], "w": [1.5e9]}
    assert "???:b (6x)" in run("callgrind_annotate", "--tree=calling", out).stdout


def test_callgrind_counters_of_chosen_ranks(tmp_path):
    out = tmp_path / "callgrind.out"
    pprof("export", "--to", "callgrind", "-o", out, write_run(tmp_path, sample_ranks()), 0, 3)
    assert "events: ns PAPI_TOT_INS PAPI_TOT_CYC cpu_time\n" in out.read_text()
    assert annotated(out)["compute"] == [7e9, 21000, 14000, 7e9]
    assert annotated(out, "--inclusive=yes")["step"] == [16e9, 48000, 32000, 16e9]


@pytest.mark.parametrize("kind", ["folded", "callgrind"])
def test_a_file_is_replaced_only_by_force(recursive, tmp_path, kind):
    out = tmp_path / "new/folder/out"
    command = "export", "--to", kind, recursive
    pprof(*command, "-o", out)
    assert out.read_text() == pprof(*command, "-o", "-").stdout
    out.write_text("mine")
    assert "--force" in pprof(*command, "-o", out, status=2).stderr
    assert out.read_text() == "mine"
    pprof(*command, "-o", out, "--force")
    assert out.read_text() == pprof(*command).stdout
    assert "is a folder" in pprof(*command, "-o", out.parent, "--force", status=2).stderr
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("kind", ["tau", "folded", "callgrind"])
def test_a_failed_write_keeps_the_earlier_export(recursive, tmp_path, kind):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    command = "export", "--to", kind, "-o", tmp_path / "out", recursive, "--force"
    pprof(*command, 0)
    before = contents()
    result = run("sh", "-c", 'ulimit -f 0 && exec "$@"', "sh", PPROF, *command, status=2)
    assert "File too large" in result.stderr
    assert contents() == before


@pytest.mark.parametrize("words, complaint", [
    ("", "needs a format"), ("--to pdf", "not 'pdf'"), ("--to tau", "-o FOLDER"),
    ("--to callgrind --by rank", "does not take --by"),
    ("--to gnuplot", "--heap"), ("--to folded ./", "one run at a time"),
    ("--to folded -o /dev/full", "No space left")])
def test_wrong_usage(recursive, words, complaint):
    assert complaint in pprof("export", *words.split(), recursive, status=2).stderr
