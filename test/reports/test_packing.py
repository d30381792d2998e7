"""Call sites in a real binary, before and after it is gone."""
import os
import re

import pytest

from support.build import CONFIG, has
from support.commands import pprof, run, table
from support.planted import Mpi, Rank, Timer, root, write_run
from support.profcc import need

pytestmark = pytest.mark.skipif(not has("LIBDWARF"), reason="built without libdwarf")

SOURCE = """#include <stdio.h>
__attribute__((noinline)) void MPI_Send(void) { printf("%p", __builtin_return_address(0)); }
static inline __attribute__((always_inline)) void halo(void) {
    MPI_Send();
}
int main(void) {
    halo();
    return 0;
}
"""


@pytest.fixture
def program(tmp_path):
    (tmp_path / "app.c").write_text(SOURCE)
    run(*CONFIG["CC"].split(), "-g", "-no-pie", "app.c", "-o", "app", cwd=tmp_path)
    return tmp_path / "app"


@pytest.fixture
def site(program):
    status = os.stat(program)
    return (str(program), status.st_size, status.st_mtime_ns), int(run(program).stdout, 16)


@pytest.fixture
def folder(program, site):
    """A run in which only rank 1 calls MPI."""
    send = Mpi("MPI_Send", 1, frames=(site,))
    return write_run(program.parent, [Rank(root(2)), Rank(root(2, send))])


def assert_site(folder):
    row, = table("mpi", "--sites", folder)
    assert (row["function"], os.path.basename(row["file"]), row["line"]) == ("halo", "app.c", 4)
    assert row["inlined_in"] == "main at app.c:7"


def test_skip_takes_a_cxx_name_without_parameters(tmp_path):
    need("g++")
    (tmp_path / "app.cpp").write_text(SOURCE.replace("static inline", "inline").replace(
        "__attribute__((noinline))", 'extern "C" __attribute__((noinline))'))
    run("g++", "-g", "-no-pie", "app.cpp", "-o", "app", cwd=tmp_path)
    program = tmp_path / "app"
    module = (str(program), program.stat().st_size, program.stat().st_mtime_ns)
    send = Mpi("MPI_Send", 1, frames=((module, int(run(program).stdout, 16)),))
    folder = write_run(tmp_path, [Rank(root(2, send))])
    assert [row["function"] for row in table("mpi", "--sites", folder)] == ["halo()"]
    assert [row["function"] for row in table("mpi", "--skip", "halo", folder)] == ["main"]


def test_sites_have_lines_and_inlined_callers(folder):
    assert_site(folder)
    assert re.search("Costliest site: +MPI_Send in halo at app.c:4", pprof(folder).stdout)


@pytest.mark.parametrize("first_read", [["pack"], ["nodes", "0"]])
def test_packed_run_outlives_its_binary(program, folder, first_read):
    assert pprof(*first_read, folder).stderr == ""
    program.unlink()
    assert_site(folder)


@pytest.mark.parametrize("first_read", [["pack"], ["nodes", "0"]])
def test_timers_are_named_by_their_line(program, site, first_read):
    module, address = site
    regions = [Timer("omp parallel", 1, site=(module, address - back)) for back in (0, 1)]
    folder = write_run(program.parent, [Rank(root(3)), Rank(root(3, *regions))])
    assert pprof(*first_read, folder).stderr == ""
    program.unlink()
    row = table("flat", folder, 1)[0]
    assert (row["name"], row["calls"], row["excl_s"]) == ("omp parallel at app.c:4", 2, 2)


def test_sources_are_packed_on_request(folder):
    assert table("pack", folder)[0]["sources"] == 0
    assert table("pack", "--sources", folder)[0]["sources"] == 1
    assert SOURCE.encode() in (folder / "symbols.pmpi").read_bytes()
