"""`pprof advise` on real jobs with one planted fault each."""
import pytest

from support.build import PPROF
from support.commands import only, run, table
from support.mpi import PROFMPI, first_mpi, line_of, mpi_named


def advice_on(mpi, folder, fault, *flags):
    mpi.profrun(2, *flags, mpi.compile("advice/faults.c", "-O1", "-w", *PROFMPI), fault, cwd=folder)
    return table("advise", folder)


@pytest.mark.parametrize("fault, flags, finding, name, marker", [
    ("imbalance", [], "load_imbalance", "solve", "sum"),
    ("imbalance", ["--trace"], "load_imbalance", "solve", "sum"),
    ("moving", ["--trace"], "load_imbalance", "solve", "sum"),
    ("serial", [], "serial_section", "read input", "broadcast"),
    ("late", [], "late_sender", "MPI_Recv", "late"),
    ("late", ["--trace"], "late_sender", "MPI_Recv", "late"),
    ("flood", [], "small_messages", "MPI_Send", "flood"),
    ("log", ["--files"], "slow_io", "write", "sum"),
    ("barriers", [], "needless_barrier", "MPI_Barrier", "barrier"),
    ("files", [], "slow_io", "MPI_File_write_at", "write")])
def test_the_fault_is_the_first_finding(tmp_path, fault, flags, finding, name, marker):
    first = advice_on(first_mpi(), tmp_path, fault, *flags)[0]
    assert (first["finding"], first["name"]) == (finding, name)
    assert first["file"].endswith("advice/faults.c")
    assert first["line"] == line_of("advice/faults.c", f"/* {marker} */")
    if first["command"].startswith("pprof"):
        assert run("sh", "-c", first["command"].replace("pprof", str(PPROF), 1)).stdout


def test_a_healthy_job(tmp_path):
    """The threshold allows for a machine so busy that it delays one rank."""
    advice_on(first_mpi(), tmp_path, "healthy", "--trace", "--heap")
    assert table("advise", tmp_path, "--threshold", 25) == []


def test_samples_name_untimed_code(tmp_path):
    mpi = first_mpi()
    source = "../share/examples/mandelbrot.c"
    mpi.profrun(2, "--sample=500", mpi.compile(source, "-O2", "-fno-inline", "-DPROF_DISABLE"),
                cwd=tmp_path)
    first = table("advise", tmp_path)[0]
    assert (first["finding"], first["name"]) == ("load_imbalance", "is_inside")
    assert line_of(source, "step++") <= first["line"] <= line_of(source, "> 4")


def test_a_backlog_in_mpi(tmp_path):
    first = advice_on(mpi_named("openmpi"), tmp_path, "backlog", "--heap")[0]
    assert (first["finding"], first["name"]) == ("mpi_memory_growth", "MPI_Recv")
    assert first["line"] == line_of("advice/faults.c", "/* backlog */")


def test_a_leak(tmp_path):
    row = only(advice_on(first_mpi(), tmp_path, "leak", "--heap"), finding="leak")
    assert (row["name"], row["bytes"]) == ("leak", 10 << 20)
    assert row["line"] == line_of("advice/faults.c", "/* leak */")
