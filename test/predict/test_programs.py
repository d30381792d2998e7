"""Predictions for real programs and other tools' traces, and the benchmark of a machine."""
import shutil

import pytest
from pytest import approx

from support.build import BUILD, SOURCE, has
from support.commands import only, pprof, run, table
from support.mpi import PROFMPI, each_mpi, first_mpi, mpi_named
from support.outside import outside_data

# Of predict/styles.c: nine styles, of which one-sided passing takes a put and then a fence.
TURNS, LATENCIES, BYTES = 9 * 8, 10 * 8, 200_000


def predicted(folder, *words):
    return table("predict", folder, *words)[0]["predicted_s"]


@each_mpi
def test_each_style_of_passing_a_message(mpi, tmp_path):
    """Work and messages form one chain. The what-ifs are large enough to drown all noise."""
    mpi.profrun(2, "--trace", mpi.compile("predict/styles.c", "-w", *PROFMPI), cwd=tmp_path)
    assert "warning" not in pprof("predict", tmp_path).stderr
    work = only(table("summary", tmp_path), name="work")["total_s"]
    assert predicted(tmp_path, "--ideal", "--scale", "work=10000") == approx(work * 1e4, rel=0.005)
    assert predicted(tmp_path, "--latency", 0, "--bandwidth", BYTES / 100) == \
        approx(100 * TURNS, rel=0.005)
    # Opening and closing the window adds three rounds.
    assert predicted(tmp_path, "--latency", 100) == approx(100 * (LATENCIES + 3), rel=0.005)
    saved = tmp_path / "saved"
    expected = predicted(tmp_path, "--latency", "1ms", "--bandwidth", "1GB/s", "-o", saved)
    assert table("predict", saved)[0]["measured_s"] == approx(expected)
    assert "tracing off" not in pprof("waits", saved).stderr
    assert table("comm", saved) == table("comm", tmp_path)
    assert all(row["recv_s"] - row["send_s"] > 0.00119 for row in table("messages", saved))


def test_lammps_on_the_fitted_machine(tmp_path):
    mpi = mpi_named("openmpi")
    if not shutil.which("lmp"):
        pytest.skip("needs LAMMPS")
    script = (SOURCE / "test/apps/in.lj").read_text().replace("run 500", "run 100")
    (tmp_path / "in.lj").write_text(script)
    mpi.profrun(2, "--trace", "lmp", "-in", "in.lj", "-log", "none", cwd=tmp_path)
    [row] = table("predict", tmp_path)
    assert row["predicted_s"] == approx(row["measured_s"], rel=0.05)
    assert predicted(tmp_path, "--ideal") < row["measured_s"]
    assert "warning" not in pprof("predict", tmp_path).stderr


@pytest.mark.parametrize("ranks, serialisation, transfer", [(2, 0.99842359, 0.99773690),
                                                            (4, 0.99203493, 0.99436599)])
def test_efficiencies_that_dimemas_gave(ranks, serialisation, transfer):
    if not has("ZLIB"):
        pytest.skip("this build lacks zlib")
    trace = outside_data("paraver") / f"epoch_{ranks}proc.prv.gz"
    values = {row["metric"]: row["value"] for row in table("efficiency", trace)}
    assert (values["serialisation"], values["transfer"]) == \
        approx((serialisation, transfer), abs=0.001)


def test_a_trace_of_score_p():
    if not has("OTF2"):
        pytest.skip("this build lacks libotf2")
    trace = outside_data("otf2") / "ping-pong/traces.otf2"
    assert predicted(trace, "--latency", 1, "--bandwidth", 4177920) == approx(16 + 2, rel=0.001)


@each_mpi
def test_the_benchmark_writes_a_machine_file(mpi, tmp_path):
    machine = tmp_path / "my machine"
    mpi.run(3, BUILD / "bin/profmachine", "--mpi", mpi.name, "-o", machine)
    mpi.profrun(2, "--trace", mpi.compile("predict/styles.c", "-w", *PROFMPI), "blocking",
                cwd=tmp_path)
    rows = table("predict", tmp_path, "--machine", machine, "--by", "machine")
    assert [row["source"] for row in rows] == ["given"] * 3
    assert all(row["value"] > 0 for row in rows[:2])


def test_the_benchmark_needs_two_ranks():
    result = run(BUILD / "bin/profmachine", env=first_mpi().environment, status=2)
    assert "mpiexec -n 2 profmachine" in result.stderr
