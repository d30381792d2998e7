"""The profile of a whole recorded trace is the run's own."""
import pytest

from support.build import PROFRUN, has
from support.commands import run, table
from support.mpi import PROF, compile_serial, each_mpi, first_mpi

REPORTS = [["callpath"], ["flat"], ["mpi", "--sites"], ["comm"], ["comm", "--by", "tag"],
           ["comm", "--by", "size"], ["io"], ["events"], ["groups"]]
# These depend on the bucket that a duration falls in, or are quotients of tiny times.
LOOSE = {"p50_s", "p90_s", "p99_s", "median_s", "overhead", "bandwidth", "bytes_per_s", "share"}
# The trace and the profile each read the clock for a process's start and end, and for a pause.
EDGES_S = 2e-3


def rows_of(folder, *words):
    rows = table(*words, folder)
    return sorted(rows, key=lambda row: [str(value) for column, value in row.items()
                                         if not isinstance(value, float) and not is_time(column)])


def is_time(column):
    return column.endswith("_s")


def assert_whole_trace_gives(folder, *words):
    own, derived = rows_of(folder, *words), rows_of(folder, *words, "--from", 0)
    assert len(own) == len(derived), words
    for expected, found in zip(own, derived):
        at_edge = expected.get("group") == "DEFAULT" or expected.get("path", "").endswith("around")
        rounding = 1e-6 + 2e-9 * (expected.get("calls", 1) + expected.get("subrs", 0))
        for column, value in expected.items():
            if column in LOOSE:
                continue
            if is_time(column) and value != "":
                value = pytest.approx(value, rel=1e-3, abs=EDGES_S if at_edge else rounding)
            elif isinstance(value, float):
                value = pytest.approx(value, rel=1e-9)
            assert found[column] == value, (words, column, expected, found)
    return own


@pytest.mark.parametrize("flags", [[], ["--counters", "cpu_time"], ["--threads"]],
                         ids=str)
@pytest.mark.parametrize("case", ["nested", "paused", "threads", "many"])
def test_timers_pauses_and_threads(case, flags, tmp_path):
    run(PROFRUN, "--trace", *flags, compile_serial("tracing/steps.c", *PROF), case, cwd=tmp_path)
    assert len(assert_whole_trace_gives(tmp_path, "callpath")) > 2
    assert_whole_trace_gives(tmp_path, "events")


def test_a_killed_process(tmp_path):
    program = compile_serial("tracing/steps.c", *PROF)
    run(PROFRUN, "--trace", program, "killed", cwd=tmp_path, status=-9)
    own, derived = ({row["name"]: row["calls"] for row in table("flat", tmp_path, *words)}
                    for words in ([], ["--from", 0]))
    assert derived == own and derived["dying"] == 1


@pytest.mark.skipif(not has("OMPT"), reason="this build lacks OMPT")
def test_openmp(tmp_path):
    program = compile_serial("tracing/regions.c", "-fopenmp")
    run(PROFRUN, "--trace", "--llvm-openmp", program, cwd=tmp_path)
    assert {row["thread"] for row in assert_whole_trace_gives(tmp_path, "callpath")} > {0}


@each_mpi
@pytest.mark.parametrize("source, flags, words", [
    ("mpi/point_to_point.c", [], ["every_completion"]),
    ("mpi/point_to_point.c", [], ["persistent"]),
    ("mpi/point_to_point.c", [], ["probes_and_peeks"]),
    ("mpi/collectives.c", ["-DFORM=NONBLOCKING"], ["plain"]),
    ("tracing/targets.c", ["-w"], [])], ids=str)
def test_mpi(mpi, source, flags, words, tmp_path):
    mpi.profrun(2, "--trace", mpi.compile(source, *flags), *words, cwd=tmp_path)
    for report in REPORTS:
        assert_whole_trace_gives(tmp_path, *report)


def test_efficiency(tmp_path):
    mpi = first_mpi()
    mpi.profrun(2, "--trace", mpi.compile("tracing/orders.c", "-w"), cwd=tmp_path)
    own, derived = (table("efficiency", tmp_path, *words) for words in ([], ["--from", 0]))
    assert [row["value"] for row in derived[:3]] == pytest.approx(
        [row["value"] for row in own[:3]], abs=0.02)
