"""The call tree and its views."""
import json

import pytest

from support.commands import only, pprof, table
from support.planted import Mpi, Rank, Timer, root, write_run


@pytest.fixture
def run(tmp_path):
    sends = [Mpi("MPI_Send", 1, frames=((None, address),)) for address in (1, 2)]
    return write_run(tmp_path, [Rank(root(
        10, Timer("setup", 1, [Timer("halo", 0.25, calls=3)]),
        Timer("solve", 8, [Timer("halo", 3, sends), Timer("sweep", 4)])))])


def paths(*arguments):
    return [row["path"].replace(".application", "~") for row in table("callpath", *arguments)]


def test_depth_first_with_costliest_siblings_first(run):
    assert paths(run) == ["~", "~ => solve", "~ => solve => sweep", "~ => solve => halo",
                          "~ => solve => halo => MPI_Send", "~ => setup", "~ => setup => halo"]
    send = table("callpath", run)[4]
    assert (send["calls"], send["excl_s"], send["incl_s"]) == (2, 2, 2)
    assert paths(run, "--sort", "name", "-n", 2) == ["~", "~ => setup"]


def test_text_is_indented_with_percentages(run):
    line = pprof("callpath", run, env={"LC_ALL": "C"}).stdout.splitlines()[4]
    assert line.endswith("40.0%  ####            sweep")


def test_json_path_is_an_array(run):
    rows = json.loads(pprof("callpath", run, "--format=json").stdout)
    assert rows[-1]["path"] == [".application", "setup", "halo"]


def test_depth_and_threshold(run):
    assert paths(run, "--depth", 2) == ["~", "~ => solve", "~ => setup"]
    assert paths(run, "--threshold", 35) == ["~", "~ => solve", "~ => solve => sweep"]


def test_subtree_merges_the_places_of_a_timer(run):
    assert paths(run, "--subtree", "halo") == ["halo", "halo => MPI_Send"]
    assert table("callpath", run, "--subtree", "halo")[0]["incl_s"] == 3.25
    assert "did you mean 'halo'" in pprof("callpath", run, "--subtree", "hallo").stderr


def test_inverted(run):
    rows = table("callpath", run, "--invert", "--subtree", "halo", "--depth", 2)
    assert [(row["path"], row["calls"], row["excl_s"], row["incl_s"]) for row in rows] == [
        ("halo", 4, 1.25, 3.25), ("halo <= solve", 1, 1, 3), ("halo <= setup", 3, 0.25, 0.25)]
    assert paths(run, "--invert")[:3] == ["sweep", "sweep <= solve", "sweep <= solve <= ~"]


def test_callers_stand_between_timer_and_routine(sample):
    rows = table("callpath", sample, 0)
    caller = ".application => step => app+0x40"
    assert only(rows, path=caller)["incl_s"] == 1
    assert only(rows, path=caller + " => libhalo.so+0x200 => MPI_Send")["excl_s"] == 0.75
    assert sum(row["excl_s"] for row in rows) == 10


def chain(names):
    timer = Timer(names[-1], 1)
    for height, name in enumerate(reversed(names[:-1]), 2):
        timer = Timer(name, height, [timer])
    return root(len(names), timer)


def test_deep_tree(tmp_path):
    run = write_run(tmp_path, [Rank(chain(["a", "b"] * 8192))])
    row = only(table("flat", run), name="b")
    assert (row["calls"], row["excl_s"], row["incl_s"]) == (8192, 8192, 16383)
    assert pprof("callpath", run, env={"COLUMNS": 80}).stdout.endswith("[16384] b\n")
    assert paths(run, "--depth", 1500)[-1].count("=>") == 1499
    assert "distant callers" in pprof("callpath", "--invert", run).stderr


def test_many_names_and_threads(tmp_path):
    wide = root(1e5, *(Timer(f"t{number}", 1) for number in range(100000)))
    run = write_run(tmp_path, [Rank(wide, [root(1, Timer("t7", 1))] * 1500)])
    assert table("summary", run, "-n", 1)[0]["total_s"] == 1501
    assert pprof("callpath", run, "--format", "csv").stdout.count("\n") == 1 + 100001 + 3000
