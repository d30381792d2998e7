"""Structure and folding of real sampled programs."""
import statistics

import pytest
from pytest import approx

from support.apps import INPUTS, installed
from support.build import has
from support.commands import only, table, where
from support.mpi import PROFMPI, first_mpi, line_of, messages, mpi_named
from support.sampled_programs import need_perf_events, needs_symbols

pytestmark = needs_symbols
PHASES = "fold/phases.c"
FAULTS = "perf::PAGE-FAULTS"
PLANTED = {"advect": (0, 0.25, 30000), "solve": (0.25, 0.6, 60000), "update": (0.6, 1, 15000)}


def sample_phases(folder, *arguments, flags):
    mpi = first_mpi()
    return mpi.profrun(1, *flags, mpi.compile(PHASES, "-O2", *PROFMPI), *arguments, cwd=folder)


def test_three_phases_that_are_sampled_less_than_once_an_iteration(tmp_path):
    need_perf_events()
    flags = ["--sample=400", *["--counters", FAULTS] * has("PAPI")]
    said = messages(sample_phases(tmp_path, 1500, 2, flags=flags))
    counts_faults = has("PAPI") and not any(FAULTS in line for line in said)
    assert sum(row["samples"] for row in table("samples", tmp_path, 0)) < 1500
    # On a busy machine, the iterations that waited for a core are further modes.
    mode = min(table("fold", "--by", "mode", tmp_path), key=lambda row: row["duration_s"])
    assert mode["duration_s"] == approx(0.002, rel=0.05)
    phases = table("fold", "--by", "phase", "--mode", mode["mode"], tmp_path)
    slices = table("fold", "--mode", mode["mode"], tmp_path)
    planted_share = 0.002 / mode["duration_s"]  # MPI has the rest
    for function, (start, end, rate) in PLANTED.items():
        start, end = start * planted_share, end * planted_share
        assert where(phases, function=function)[0]["from"] == approx(start, abs=0.02)
        inside = [row for row in slices if start + 0.05 < row["position"] < end - 0.05]
        assert len(where(inside, function=function)) > 0.9 * len(inside)
        for counter, scale in [("bytes", 4096), *[(FAULTS, 1)] * counts_faults]:
            assert sum(row[f"rate_{counter}"] for row in inside) / len(inside) == \
                approx(scale * rate, rel=0.05)
    objects = table("fold", "--objects", "--mode", mode["mode"], tmp_path)
    if where(objects, access="fault"):
        field = f"mapping at main (phases.c:{line_of(PHASES, 'the field')})"
        assert sum(row["accesses"] for row in where(objects, object=field)) == approx(69, rel=0.1)


def test_two_modes_are_two_clusters(tmp_path):
    sample_phases(tmp_path, 900, 0.4, "modes", flags=["--sample=1000"])
    bursts, found = table("bursts", "--by", "burst", tmp_path), set()
    # On a busy machine, the other bursts have waited for a core.
    for seconds in (0.0004, 0.0012):
        clusters = [row["cluster"] for row in bursts if 1 <= row["duration_s"] / seconds < 1.1]
        found.add(statistics.mode(clusters))
        assert clusters.count(statistics.mode(clusters)) > 0.9 * len(clusters)
    assert len(found - {""}) == 2


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_time_step_of_lammps_is_found_unaided(tmp_path, ranks):
    mpi, steps = mpi_named("openmpi"), 200
    script = (INPUTS / "in.lj").read_text()
    (tmp_path / "in.lj").write_text(script.replace("run 500", f"run {steps}"))
    result = mpi.profrun(ranks, "--sample=4000", installed("lmp", "lammps"), "-in", "in.lj", "-log",
                         "none", cwd=tmp_path, env={"OMPI_MCA_mpi_yield_when_idle": 1})
    loop_s = float(result.stdout.split("Loop time of ")[1].split()[0])
    for rank in range(ranks):
        loop = only(table("iterations", tmp_path), rank=rank)
        assert loop["iterations"] == approx(steps, rel=0.04)
        assert loop["mean_s"] == approx(loop_s / steps, rel=0.1)
    need_perf_events()
    functions = {row["function"] for row in table("fold", "--names", "short", tmp_path, 0)}
    assert "LAMMPS_NS::PairLJCut::compute" in functions
