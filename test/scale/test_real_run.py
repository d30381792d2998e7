"""A real job of 64 ranks."""
import pytest

from support.build import PPROF
from support.commands import only, pprof, table
from support.mpi import PROFMPI, each_mpi, mpi_named, runs_in


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    mpi = mpi_named("openmpi")
    folder = tmp_path_factory.mktemp("real")
    mpi.run(64, mpi.compile("scale/sixty_four.c", *PROFMPI), cwd=folder, timeout=300)
    [run] = runs_in(folder)
    return run


def test_it_is_a_handful_of_files(real):
    assert len(list(real.rglob("*"))) <= 4


def test_its_figures(real):
    assert [(row["rank"], row["status"]) for row in table("nodes", "--strict", real)] == [
        (rank, "complete") for rank in range(64)]
    assert [(row["src"], row["dst"], row["messages"], row["bytes"])
            for row in table("comm", real)] == [(i, (i + 1) % 64, 2, 2000) for i in range(64)]
    summary = table("summary", real)
    compute, write = (only(summary, name=name) for name in ("compute", "write"))
    assert (compute["calls"], compute["max_rank"], write["calls"]) == (128, 37, 16)
    assert 0.399 < compute["min_s"] < 0.5 and 2.99 < compute["max_s"] < 3.5
    assert write["min_s"] == 0 and 12.79 < write["total_s"] < 15
    exchange = only(table("mpi", "--total", "--sites", real), name="MPI_Sendrecv")
    assert (exchange["calls"], exchange["bytes_recv"], exchange["function"]) == (
        128, 128000, "main")


def test_its_groups(real):
    rows = table("nodes", "--by", "similarity", real)
    assert only(rows, rank_list=37)["kind"] == "outlier"
    assert only(rows, rank_list="0,8,16,24,32,40,48,56")["kind"] == "group"


@each_mpi
@pytest.mark.parametrize("words", ["-a", "mpi --sites --format csv"])
def test_threads_and_processes_print_the_same(real, mpi, words):
    plain = pprof(*words.split(), real, "-j1").stdout
    assert "sixty_four.c" in plain
    assert pprof(*words.split(), real, "-j5").stdout == plain
    assert mpi.run(4, PPROF, *words.split(), real).stdout == plain
