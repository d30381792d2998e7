"""A folding as gnuplot panels and as a Paraver trace."""
import re
import shutil
from dataclasses import replace

import pytest
from pytest import approx

from support.commands import only, pprof, run, table
from support.planted_phases import THREE, frames, phases_then_allreduce, sampled_run
from support.planted_samples import DRAM, LOAD

AWKWARD = "it's `echo x` \"@a_{b}\\"


@pytest.fixture(scope="module")
def folded(tmp_path_factory):
    places = {}

    def gather(planter, thread, at, progress):
        planter.access(thread, at, places["grid"] + int(4095 * progress), LOAD, DRAM, 300)

    phases = [THREE[0], replace(THREE[1], touch=gather), replace(THREE[2], stack=frames(AWKWARD))]
    return sampled_run(tmp_path_factory.mktemp("folded"), phases_then_allreduce(phases), ranks=2,
                       prepare=lambda planter: places.update(grid=planter.variable("grid", 4096)))


@pytest.mark.parametrize("ranks", [[1], [0, 1]], ids=["one", "two"])
def test_gnuplot_draws_code_addresses_and_rates(folded, tmp_path, ranks):
    pprof("fold", "--to", "gnuplot", "-o", tmp_path / "fold.gp", folded, *ranks)
    script = (tmp_path / "fold.gp").read_text()
    corners = [list(map(float, line.split()))
               for line in re.search(r"\$curve0_0 << END\n(.*?)END", script, re.S)[1].splitlines()]
    assert [next(rate for ms, _, rate in corners if ms > at) for at in (0.2, 0.9, 1.7)] == \
        approx([1e9, 3e9, 0.5e9], rel=0.05)
    if not shutil.which("gnuplot"):
        pytest.skip("gnuplot is not installed")
    assert run("gnuplot", "fold.gp", cwd=tmp_path).stderr == "The picture is in ./fold.gp.png\n"
    assert (tmp_path / "fold.gp.png").read_bytes().startswith(b"\x89PNG")
    run("gnuplot", "-e", "set terminal svg; set output 'fold.svg'", "fold.gp", cwd=tmp_path)
    picture = (tmp_path / "fold.svg").read_text()
    for label in ("advect", "solve", AWKWARD, "app.c:22", "grid", "load from DRAM", "work"):
        assert f">{label}<" in picture
    assert [rank for rank in (0, 1) if f"Rank {rank}, iteration" in picture] == ranks


def test_the_paraver_trace_reads_back_as_one_iteration(folded, tmp_path):
    trace = tmp_path / "fold.prv"
    pprof("fold", "-o", trace, folded)
    rows = table("flat", "--strict", trace)
    for rank in (0, 1):
        for name, phase in zip(("advect", "solve", AWKWARD), THREE):
            row = only(rows, rank=rank, name=name)
            assert row["excl_s"] == approx(phase.ms / 1000, abs=4e-5)
            assert row["excl_work"] == approx(phase.rate * phase.ms / 1000, rel=0.1)
    labels = (tmp_path / "fold.pcf").read_text()
    assert all(label in labels for label in ("phase 3", "app.c:22", "grid", "DRAM"))
    loads = [line.split(":") for line in trace.read_text().splitlines() if ":32000006:300" in line]
    assert len(loads) > 500 and all(0.38e6 < int(fields[5]) < 1.42e6 for fields in loads)


def test_tables_and_pictures_do_not_mix(folded, tmp_path):
    result = pprof("fold", "--by", "phase", "-o", tmp_path / "fold.gp", folded, status=2)
    assert "choose a table" in result.stderr and not list(tmp_path.iterdir())
