"""Real programs from Debian's packages, unmodified."""
import re
import shutil
from pathlib import Path

from support.apps import INPUTS, PYTHON, installed
from support.build import PROFRUN
from support.commands import only, pprof, run, table, where
from support.expected import assert_sent_equals_received, stated
from support.mpi import compile_serial, messages, mpi_named


def run_with_shim(mpi, folder, program, *arguments):
    """The shim sees the very calls that we pass on, so polling loops count the same."""
    libraries = re.findall(r"=> (/\S+)", run("ldd", program).stdout)
    users = [program] + [path for path in libraries if not Path(path).name.startswith("libmpi")]
    imported = set(re.findall(r" U (MPI_[A-Z][a-z]\w*)", run("nm", "-D", *users).stdout))
    timers = {"MPI_Wtime", "MPI_Wtick"}
    (folder / "shim_functions.h").write_text(
        "".join(f"COUNTED({name})\n" for name in imported - timers))
    shim = compile_serial("apps/counting_shim.c", "-D_GNU_SOURCE", f"-I{folder}", "-shared",
                          "-fPIC")
    result = mpi.run(2, "env", f"LD_PRELOAD={shim}", PROFRUN, program, *arguments, cwd=folder)
    assert messages(result) == []
    counted = {(row["rank"], row["name"]): row["calls"] for row in table("mpi", folder)
               if row["name"] not in timers}
    assert counted == {(int(rank), name): int(calls)
                       for rank, name, calls in stated(folder, "calls")}
    assert sum(counted.values()) > 1000
    assert_sent_equals_received(folder)
    return result


def test_scalapack(tmp_path):
    xdlu = installed("/usr/lib/*/scalapack/mpich-tests/xdlu", "scalapack-mpi-test")
    shutil.copy(INPUTS / "LU.dat", tmp_path)
    output = run_with_shim(mpi_named("mpich"), tmp_path, xdlu).stdout
    assert re.search(r"1 tests completed and passed residual checks", output)
    assert re.search(r"0 tests completed and failed", output)
    assert "MPI_Recv" in pprof(tmp_path).stdout


def test_netpipe(tmp_path):
    netpipe = installed("NPmpich2", "netpipe-mpich2")
    result = run_with_shim(mpi_named("mpich"), tmp_path, netpipe, "-i", "-n", 50, "-u", 65536)
    assert "Integrity check passed" in result.stderr and "failed" not in result.stderr


def test_lammps_matrix_equals_open_mpis_own_count(tmp_path):
    mpi, lammps = mpi_named("openmpi"), installed("lmp", "lammps")
    command = (lammps, "-in", INPUTS / "in.lj", "-log", "none")
    monitoring = {"OMPI_MCA_pml": "ob1,monitoring", "OMPI_MCA_pml_monitoring_enable": 2,
                  "OMPI_MCA_pml_monitoring_enable_output": 3,
                  "OMPI_MCA_pml_monitoring_filename": "monitored"}
    (tmp_path / "bare").mkdir()
    bare = mpi.run(4, *command, cwd=tmp_path / "bare", env=monitoring)
    profiled = mpi.profrun(4, *command, cwd=tmp_path)
    thermodynamics = re.compile(r"^ +\d+00 .*", re.MULTILINE)
    assert thermodynamics.findall(profiled.stdout) == thermodynamics.findall(bare.stdout) != []

    text = "".join(path.read_text() for path in (tmp_path / "bare").glob("monitored*"))
    monitored = {tuple(map(int, row)) for row in
                 re.findall(r"^E\s+(\d+)\s+(\d+)\s+(\d+) bytes\s+(\d+) msgs", text, re.MULTILINE)}
    assert len(monitored) >= 8
    assert {(row["src"], row["dst"], row["bytes"], row["messages"])
            for row in table("comm", tmp_path)} == monitored
    assert_sent_equals_received(tmp_path)


def test_hpc_challenge(tmp_path):
    hpcc = installed("hpcc", "hpcc")
    shutil.copy(INPUTS / "hpccinf.txt", tmp_path)
    run_with_shim(mpi_named("openmpi"), tmp_path, hpcc)
    assert "Success=1" in (tmp_path / "hpccoutf.txt").read_text()


def test_mpi4py(tmp_path):
    installed("/usr/lib/python3/dist-packages/mpi4py", "python3-mpi4py")
    result = mpi_named("openmpi").profrun(2, PYTHON, INPUTS / "ring.py", cwd=tmp_path)
    assert messages(result) == []
    rows = where(table("mpi", tmp_path), rank=1)
    row = only(rows, name="MPI_Sendrecv")
    assert (row["calls"], row["bytes_sent"], row["bytes_recv"]) == (10, 1000, 1000)
    assert only(rows, name="MPI_Init_thread")["calls"] == only(rows, name="MPI_Mrecv")["calls"] == 1
    assert {row["status"] for row in table("nodes", tmp_path)} == {"complete"}
    assert_sent_equals_received(tmp_path)
