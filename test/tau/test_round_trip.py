"""`pprof export --to tau`, read back."""
import pytest
from pytest import approx

from support.commands import only, pprof, table
from support.planted import write_run
from support.sample_run import hybrid_ranks
from support.tau_files import Call, as_text, rows_of, sample_events, sample_tree, write_files

FIGURES = {"flat": ("calls", "subrs", "excl_s", "incl_s"),
           "callpath": ("calls", "excl_s", "incl_s"),
           "events": ("count", "min", "max", "mean", "stddev")}


def figures(report, run, *more):
    def label(row):
        name = row.get("path") or row["name"]
        return f"{name} : {row['within']}" if row.get("within") else name

    return {(row["rank"], row["thread"], label(row), column): row[column] or 0
            for row in table(report, "--strict", run) for column in FIGURES[report] + more
            if row.get("calls") != 0}


def exported(run, folder):
    pprof("export", "--to", "tau", "-o", folder, run)
    return folder


def test_a_run_of_ours(tmp_path):
    ranks = hybrid_ranks()
    for rank in ranks:
        for call in rank.tree.children[1].children[1:3]:  # TAU has no place for their callers
            call.frames = call.frames[:1]
    run = write_run(tmp_path, ranks)
    back = exported(run, tmp_path / "tau")
    counters = ("excl_PAPI_TOT_INS", "incl_PAPI_TOT_CYC")
    for report, more in (("flat", counters), ("callpath", counters), ("events", ())):
        assert figures(report, back, *more) == approx(figures(report, run, *more))
    assert only(table("flat", back, 1), name="compute")["excl_CPU_TIME"] == 3
    for column in ("host", "threads", "wall_s", "mpi_s"):
        assert [row[column] for row in table("nodes", back)] == \
            [row[column] for row in table("nodes", run)]


@pytest.mark.parametrize("depth", [0, 2, 100])
def test_a_run_of_taus(tmp_path, depth):
    tree = sample_tree()
    tree.children.append(Call("again", 1, [Call("halo", 2, [Call("halo", 3)])]))
    run = write_files(tmp_path / "first",
                      {"profile.0.0.0": as_text(rows_of(tree, depth), sample_events(size=1))})
    back = exported(run, tmp_path / "second")
    for report in FIGURES:
        assert figures(report, back) == approx(figures(report, run))
