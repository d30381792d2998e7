"""groups, --group and phases, on planted values."""
import pytest

from support.commands import only, pprof, table, where
from support.planted import Mpi, Rank, Timer, root, write_run


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def phase(name, seconds, *children, calls=1):
    return Timer(name, seconds, list(children), group="PHASE", calls=calls)


@pytest.fixture
def grouped(tmp_path):
    tree = root(16, Timer("solve", 12, [Mpi("MPI_Send", 4, calls=3)], calls=2),
                Timer("save", 2, group="IO"), Timer("lock", 1, group="THREADS|WAIT"))
    ranks = [Rank(tree, [root(4, Timer("solve", 4))]), Rank(tree)]
    return write_run(tmp_path, ranks, "grouped.prof")


def test_groups_add_up_exclusive_time(grouped):
    rows = table("groups", grouped)
    assert list(rows[0]) == "rank group calls excl_s share thread".split()
    assert cells(where(rows, rank=0), "group", "calls", "excl_s", "share") == [
        ("USER", 3, 12, 0.6), ("MPI", 3, 4, 0.2), ("IO", 1, 2, 0.1), ("DEFAULT", 2, 1, 0.05),
        ("THREADS", 1, 1, 0.05), ("WAIT", 1, 1, 0.05)]
    assert only(table("groups", "--total", grouped), rank="", group="USER")["excl_s"] == 20
    assert only(table("groups", "--by", "thread", grouped), thread=1, group="USER")["share"] == 1


def test_note_only_where_groups_overlap(grouped, sample):
    assert "counts in each" in pprof("groups", grouped).stderr
    assert pprof("groups", sample).stderr == ""


@pytest.mark.parametrize("groups, names", [
    ("MPI,IO", "MPI_Send save"), ("WAIT", "lock"), ("-MPI,-WAIT", ".application save solve"),
    ("THREADS,USER,-WAIT", "solve")])
def test_group_filter(grouped, groups, names):
    for report in (["flat"], ["summary"], []):
        assert {row["name"] for row in table(*report, "--group", groups, grouped)} \
            == set(names.split())
    output = pprof("--group", groups, grouped).stdout.split("(total):")[1]
    assert [name for name in (".application", "MPI_Send", "lock", "save", "solve")
            if name in output] == names.split()


def test_filter_keeps_values_and_names_an_unknown_group(grouped):
    assert cells(table("flat", "--group", "USER", grouped, 1), "excl_s", "incl_s") == [(8, 12)]
    assert "did you mean 'WAIT'?" in pprof("flat", "--group", "WAI", grouped).stderr


def test_phases_come_in_order_and_cover_all_below(tmp_path):
    tree = root(20, Timer("outside", 1),
                phase("step [9]", 4, Timer("a", 3, [Timer("b", 1)])),
                phase("step [10]", 9, Timer("b", 2), phase("inner", 6, Timer("b", 5, calls=4))))
    rows = table("phases", write_run(tmp_path, [Rank(tree)]))
    assert list(rows[0])[:7] == "rank thread phase name calls excl_s incl_s".split()
    assert cells(rows, "phase", "name", "calls", "excl_s", "incl_s") == [
        ("step [9]", "a", 1, 2, 3), ("step [9]", "step [9]", 1, 1, 4), ("step [9]", "b", 1, 1, 1),
        ("step [10]", "b", 5, 7, 7), ("step [10]", "step [10]", 1, 1, 9),
        ("step [10]", "inner", 1, 1, 6), ("inner", "b", 4, 5, 5), ("inner", "inner", 1, 1, 6)]


def test_recursion_counts_once_within_a_phase(tmp_path):
    inner = Timer("a", 5, [phase("p", 3, Timer("a", 2))])
    run = write_run(tmp_path, [Rank(root(9, Timer("a", 8, [phase("p", 6, inner)])))])
    assert cells(table("phases", run), "name", "calls", "excl_s", "incl_s") == [
        ("a", 2, 4, 5), ("p", 2, 2, 6)]


def test_phase_includes_the_workers_under_it(tmp_path):
    main, worker = (root(3, phase("p", 2, Timer("a", 2), calls=calls)) for calls in (1, 0))
    run = write_run(tmp_path, [Rank(main, [worker])])
    assert cells(table("phases", "--by", "rank", run), "name", "calls", "incl_s") == [
        ("a", 2, 4), ("p", 1, 4)]
    assert "thread 1: p\n" in pprof("phases", run).stdout
