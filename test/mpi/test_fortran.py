import re
from collections import Counter

import pytest

from support.build import LIB
from support.commands import only, pprof, run, table
from support.expected import assert_sent_equals_received, stated
from support.mpi import PROFMPI, each_mpi, messages, mpi_named

FLAGS = ("-ffree-line-length-none", "-fallow-argument-mismatch", "-w")


def calls_in(program):
    """Each MPI routine that the program calls, with the line that objdump gives for the call."""
    calls, line = set(), 0
    for text in run("objdump", "-dl", program).stdout.splitlines():
        place = re.match(r"/.*:(\d+)", text)
        line = int(place[1]) if place else line
        call = re.search(r"\t(?:call|bl)\s.*<mpi_(\w+?)(?:_f08|_f08ts)?_?[@>]", text, re.IGNORECASE)
        if call:
            calls.add((f"MPI_{call[1].capitalize()}", line))
    return calls


def totals(sites):
    total = Counter()
    for rank, name, _, sent, received in sites:
        total.update({(rank, name, "sent"): sent, (rank, name, "received"): received})
    return total


@each_mpi
@pytest.mark.parametrize("way", ["preloaded", "linked", "static"])
@pytest.mark.parametrize("binding", [1, 2, 3], ids=["mpif.h", "mpi", "mpi_f08"])
def test_each_call_once_at_its_line(mpi, tmp_path, binding, way):
    libraries = {"preloaded": (), "linked": PROFMPI, "static": (LIB / f"libprofmpi-{mpi.name}.a",)}
    program = mpi.compile("mpi/bindings.F90", f"-DBINDING={binding}", *FLAGS, *libraries[way])
    result = (mpi.profrun if way == "preloaded" else mpi.run)(2, program, cwd=tmp_path)
    assert messages(result) == []

    rows = [row for row in table("mpi", "--sites", tmp_path)
            if row["name"] not in ("MPI_Init", "MPI_Finalize")]
    assert all(row["file"].endswith("bindings.F90") for row in rows)
    found = [(row["rank"], row["name"], row["line"], row["bytes_sent"], row["bytes_recv"])
             for row in rows]
    expected = [(int(rank), name, int(line), int(sent), int(received))
                for rank, name, line, sent, received in stated(tmp_path, "site")]
    assert Counter((row["rank"], row["name"]) for row in rows for _ in range(row["calls"])) \
        == Counter(site[:2] for site in expected)
    assert totals(found) == totals(expected)
    # gfortran puts some calls on a wrong line. Those must be where its debug information has them.
    assert {site[1:3] for site in set(found) - set(expected)} <= \
        calls_in(program) - {site[1:3] for site in expected}

    for name in ("MPI_Init", "MPI_Finalize"):
        assert only(table("mpi", tmp_path), rank=1, name=name)["calls"] == 1
    assert_sent_equals_received(tmp_path)
    assert only(table("comm", tmp_path), src=1, dst=0)["bytes"] == 12 + 20 + 28 + 24 + 8
    assert "other way" in pprof("comm", "--by", "comm", tmp_path).stdout
    assert only(table("io", tmp_path), rank=0, name="MPI_File_write_at_all")["file"] == "data file"


@each_mpi
def test_an_error_in_a_status_is_survived(mpi, tmp_path):
    # MPICH raises this error on MPI_COMM_WORLD.
    arguments = [] if mpi.is_open_mpi else ["world too"]
    result = mpi.profrun(1, mpi.compile("mpi/truncated.f90", "-w"), *arguments, cwd=tmp_path)
    assert "survived" in result.stdout
    assert only(table("mpi", tmp_path), name="MPI_Waitall")["calls"] == 1


def test_names_that_we_do_not_wrap_are_counted_in_c(tmp_path):
    mpi = mpi_named("mpich")
    libraries = mpi.config("FORTRAN_LIBRARIES").split()
    if libraries and "mpi_init" not in run("nm", "-D", "--defined-only", *libraries).stdout.split():
        pytest.skip("this MPICH has no Fortran names without an underscore")
    program = mpi.compile("mpi/truncated.f90", "-w", "-fno-underscoring")
    mpi.profrun(1, program, "world too", cwd=tmp_path)
    assert only(table("mpi", tmp_path), name="MPI_Send")["bytes_sent"] == 32
