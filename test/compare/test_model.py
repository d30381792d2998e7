"""`pprof model` against planted laws, and against real runs at the scale that it predicts."""
import itertools
import random
import shutil
from math import exp, log2

import pytest

from support.build import SOURCE
from support.commands import only, pprof, table
from support.compared_runs import plant, plant_heap, rank_of
from support.mpi import first_mpi, line_of, mpi_named
from support.planted import ABORTED

LAWS = [
    "0.5", "0.002 * n/ranks", "0.01 * (n/ranks)^(2/3)", "0.03 * ranks", "0.2 * log2(ranks) + 0.1",
    "0.001 * ranks^2 + 0.25", "1e-07 * n^2 / ranks", "0.0001 * n * log2(n)", "0.1 * ranks - 0.1",
    "0.0001 * n/ranks * log2(n/ranks)", "3e-06 * n * ranks^(1/2) + 0.004", "1 + 8 / ranks",
    "0.001 * n/ranks + 0.002 * (n/ranks)^(2/3) + 0.05", "0.01 * ranks + 0.001 * n/ranks",
    "0.004 * ranks * log2(ranks) + 0.0005 * n/ranks + 0.0003 * n^(1/2)", "2 - 2 / ranks"]
GRID = list(itertools.product((1, 2, 4, 8), (500, 1000, 2000, 4000)))


def evaluate(formula, **values):
    return eval(formula.replace("^", "**"), {"log2": log2}, values)


def test_planted_laws_are_recovered(tmp_path):
    for ranks, n in GRID:
        plant(tmp_path, {law: evaluate(law, ranks=ranks, n=n) for law in LAWS}, ranks, {"n": n})
    total, *rows = table("model", tmp_path, "--at", "ranks=64,n=8000")
    assert list(total)[:3] == ["name", "formula", "predicted"] and total["name"] == "total"
    assert [row["predicted"] for row in rows] == sorted((row["predicted"] for row in rows))[::-1]
    for law in LAWS:
        row = only(rows, name=law)
        for point in {"ranks": 64, "n": 8000}, {"ranks": 1000, "n": 3}:
            assert evaluate(str(row["formula"]), **point) == pytest.approx(
                evaluate(law, **point), rel=1e-3), row
        assert str(row["formula"]).count(" + ") <= law.count(" + ") + 1
    truth = sum(evaluate(law, ranks=64, n=8000) for law in LAWS)
    assert total["predicted"] == pytest.approx(truth, rel=1e-3)
    assert evaluate(total["formula"], ranks=64, n=8000) == pytest.approx(total["predicted"])
    assert total["low"] <= truth * 1.0001 and truth <= total["high"] * 1.0001 < 1.01 * truth


def test_a_term_that_is_still_small_is_named_as_dominant(tmp_path):
    noise = random.Random(1)
    for ranks in 2, 4, 8, 16, 32:
        times = {"solve": 1000 / ranks, "MPI_Alltoall": 1e-4 * ranks**2, "setup": 5}
        plant(tmp_path, {name: noise.gauss(s, s / 100) for name, s in times.items()}, ranks)
    total = table("model", tmp_path, "--at", "ranks=2048")[0]
    assert total["dominant"] == "ranks^2" and total["predicted"] == pytest.approx(425, rel=0.05)
    assert "its largest part is MPI_Alltoall" in pprof("model", tmp_path, "--at=ranks=2048").stdout


def test_under_noise_formulas_stay_simple_and_ranges_hold_the_truth(tmp_path):
    noise, laws = random.Random(2), ["1", "0.001 * n + 0.2", "1e-7 * n^2 + 0.1"]
    for n in 1000, 2000, 4000, 8000, 16000:
        plant(tmp_path, {f"{law} #{i}": evaluate(law, n=n) * exp(noise.gauss(0, 0.03))
                         for law in laws for i in range(60)}, params={"n": n})
    rows = [row for row in table("model", tmp_path, "--at", "n=128000") if "#" in row["name"]]
    for law, term in zip(laws, ["constant", "n", "n^2"]):
        own, truth = [row for row in rows if row["name"].startswith(law + " #")], evaluate(
            law, n=128000)
        assert sum(row["dominant"] == term for row in own) >= 51
        assert sum(row["low"] <= truth <= row["high"] for row in own) >= 54
        assert sum(row["high"] < 1.5 * truth for row in own) >= 45


def test_a_wide_range_comes_with_a_warning(tmp_path):
    for n, seconds in (2, 1.18), (4, 1.16), (7, 1.14), (11, 1.29), (16, 1.7):
        plant(tmp_path, {"solve": seconds}, params={"n": n})
    assert "go by the range" in pprof("model", tmp_path, "--at", "n=500").stderr
    assert "warning" not in pprof("model", tmp_path, "--at", "n=16").stderr


def test_each_timer_has_its_largest_rank_and_the_total_counts_no_wait_twice(tmp_path):
    for ranks in 2, 4, 8, 16:
        waiting = rank_of({"MPI_Barrier": ranks, "solve": 32 / ranks})
        plant(tmp_path, [waiting] * (ranks - 1) + [rank_of({"write": ranks, "solve": 32 / ranks})])
    rows = table("model", tmp_path, "--at", "ranks=64")
    assert {row["name"]: round(row["predicted"], 6) for row in rows} == {
        "total": 64.5, "write": 64, "MPI_Barrier": 64, "solve": 0.5}
    assert table("model", tmp_path, "--at", "ranks=64", "-n", 1, "-r")[0]["name"] == "total"


def test_noise_in_mpi_init_is_not_taken_for_a_law(tmp_path):
    for n, start in (1, 0.2), (2, 0.25), (4, 0.33), (8, 0.5):
        plant(tmp_path, {"MPI_Init": start, "solve": n / 100}, params={"n": n})
    rows = table("model", tmp_path, "--at", "n=100")
    assert only(rows, name="MPI_Init")["dominant"] == "constant"
    assert 1.2 < rows[0]["predicted"] < 1.5


def test_repeats_other_solvers_and_broken_runs(tmp_path):
    for n in 1, 2, 3, 4, 5:
        for disturbance in 1, 1, 3 if n == 5 else 1:
            plant(tmp_path, {"solve": 2 * n * disturbance}, params={"n": n, "solver": "cg"})
        plant(tmp_path, {"solve": n**3}, params={"n": n, "solver": "lu"})
    plant(tmp_path, [rank_of({"solve": 1}, status=ABORTED)], params={"n": 6, "solver": "cg"})
    said = pprof("model", tmp_path, "--at", "n=10").stderr
    assert "--where solver=VALUE" in said and "not complete, and is left out" in said
    for solver, seconds in ("cg", 20), ("lu", 1000):
        total = table("model", tmp_path, "--at", "n=10", "--param", f"solver={solver}")[0]
        assert total["predicted"] == pytest.approx(seconds)


def test_weak_scaling_answers_only_along_its_line(tmp_path):
    for ranks in 1, 2, 4, 8:
        plant(tmp_path, {"solve": 3 + log2(ranks)}, ranks, {"n": 100 * ranks})
    for at in "ranks=64", "ranks=64,n=6400", "n=6400":
        assert table("model", tmp_path, "--at", at)[0]["predicted"] == pytest.approx(9)
    assert "n never varied apart from ranks" in pprof(
        "model", tmp_path, "--at", "ranks=64,n=800", status=2).stderr


def test_heap_in_steps(tmp_path):
    def held(n):
        return -(-int(n + 6 * n ** (2 / 3)) // 4096) * 4096 * 100

    for n in 10000, 20000, 30000, 45000, 60000:
        plant_heap(tmp_path, [{n: held(n)}], {"n": n})
    total = table("model", tmp_path, "--metric", "heap", "--at", "n=480000")[0]
    assert total["low"] < held(480000) < total["high"]
    assert total["predicted"] == pytest.approx(held(480000), rel=0.1)
    small = [plant_heap(tmp_path, [{n: held(n)}], {"n": n}) for n in (2000, 2500, 5000, 11000)]
    assert "steps of 400 KiB" in pprof("model", *small, "--metric=heap", "--at=n=1e5").stderr


@pytest.mark.parametrize("points, at, message", [
    ([(1, 10)], "n=80", "too few points: 1 run"),
    ([(1, 10), (2, 10), (2, 10)], "ranks=8", "too few points: 3 runs at 2 scales"),
    ([(1, 10), (2, 10), (2, 20)], "ranks=8,n=80", "needs at least 4"),
    ([(2, 10), (2, 20), (2, 30)], "ranks=8,n=80", "ranks never varied"),
    ([(1, 10), (2, 10), (4, 10)], "ranks=8,n=80", "n never varied"),
    ([(1, 10), (2, 10), (4, 10)], "size=80", "profrun --param size=VALUE"),
    ([(1, 10), (2, 10), (4, 10)], "rank=80", "did you mean 'ranks'"),
    ([(1, 10), (1, "big"), (1, 0)], "n=80", "has n=big"),
    ([(1, 10), (1, 20), (1, 30)], "n=1e300", "too large"),
    *[([(1, 10)], at, "--at") for at in ("64", "n=", "n=-1", "n=inf", "n=1,n=2", "ranks=1.5")]])
def test_what_cannot_be_modelled_is_said(tmp_path, points, at, message):
    for ranks, n in points:
        plant(tmp_path, {"solve": n * n if isinstance(n, int) else 1}, ranks, {"n": n})
    result = pprof("--at", at, "model", tmp_path, status=2)
    assert message in result.stderr and result.stdout == ""


def test_three_points_make_a_model_with_a_warning(tmp_path):
    runs = [plant(tmp_path, {"solve": n / 10}, 2, {"n": n}) for n in (10, 20, 40)]
    assert "too few points to check" in pprof("model", *runs, "--at", "ranks=2,n=80").stderr
    assert table("model", *runs, "--at", "ranks=2,n=80")[0]["predicted"] == pytest.approx(8)
    assert table("model", *runs)[0]["predicted"] == pytest.approx(4)


def test_sites_of_real_runs_match_across_sizes_and_rank_counts(tmp_path):
    mpi = first_mpi()
    program = mpi.compile("compare/growing.c", "-g", "-lm")
    for ranks, n in (1, 6000), (1, 24000), (2, 12000), (2, 48000), (3, 6000), (3, 24000):
        mpi.profrun(ranks, "--heap", "--param", f"n={n}", program, n, cwd=tmp_path)
    rows = table("model", tmp_path, "--metric", "heap", "--at", "ranks=64,n=512000")
    for marker, term, size in [("CELLS", "n/ranks", 800 * 8000), ("PEERS", "ranks", 64e6),
                               ("FACES", "(n/ranks)^(2/3)", 4800 * 400)]:
        row = only(rows, name=f"growing.c:{line_of('compare/growing.c', marker)} in main")
        assert row["dominant"] == term and row["predicted"] == pytest.approx(size, rel=1e-3)


def test_lammps_heap_at_eight_times_the_atoms(tmp_path):
    mpi = mpi_named("openmpi")
    if not shutil.which("lmp"):
        pytest.skip("the package lammps is not installed")
    script = (SOURCE / "test/apps/in.lj").read_text().replace("run 500", "run 0")
    (tmp_path / "in.lj").write_text(script.replace("0 10", "0 ${edge}"))
    for edge in 16, 20, 24, 28, 56:
        mpi.profrun(1, "--heap", "-o", "large" if edge == 56 else "small", "--param",
                    f"atoms={4 * edge**3}", "lmp", "-in", "in.lj", "-var", "edge", edge, "-log",
                    "none", cwd=tmp_path)
    peak = table("heap", tmp_path / "large")[0]["peak_bytes"]
    total = table("model", tmp_path / "small", "--metric=heap", "--at", f"atoms={4 * 56**3}")[0]
    assert total["predicted"] == pytest.approx(peak, rel=0.05)
    assert total["low"] < peak < total["high"]
