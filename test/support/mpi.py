"""Builds and runs test programs, with or without MPI."""
import atexit
import functools
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.build import BUILD, CONFIG, LIB, PROFRUN, SOURCE
from support.commands import run

FIND_LIBRARIES = (f"-L{LIB}", f"-Wl,-rpath,{LIB}")
PROFMPI = (*FIND_LIBRARIES, "-lprofmpi")
PROF = (*FIND_LIBRARIES, "-lprof")
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_rmaps_base_oversubscribe": 1,
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    # Shared memory and loopback alone: it starts faster, and needs no network.
    "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "^openib,ofi,uct", "OMPI_MCA_osc": "^ucx",
    "OMPI_MCA_btl_tcp_if_include": "lo", "OMPI_MCA_oob_tcp_if_include": "lo",
    "FI_TCP_IFACE": "lo",
}

_PROGRAMS = Path(tempfile.mkdtemp(prefix="profmpi-tests-"))
atexit.register(shutil.rmtree, _PROGRAMS, ignore_errors=True)


@functools.lru_cache(maxsize=None)
def compile_with(compiler, source, *flags):
    """Builds a source, named from test/, once for each set of flags."""
    folder = Path(tempfile.mkdtemp(dir=_PROGRAMS))
    program = folder / (Path(source).stem + (".so" if "-shared" in flags else ""))
    run(compiler, "-g", f"-I{BUILD}/include", f"-I{SOURCE}", SOURCE / "test" / source, "-o",
        program, "-pthread", *flags, cwd=folder)
    return program


def compile_serial(source, *flags):
    return compile_with("c++" if str(source).endswith(".cpp") else "cc", source, "-O2", *flags)


@dataclass(frozen=True)
class Mpi:
    name: str

    def config(self, key):
        return CONFIG[f"MPI_{self.name}_{key}"]

    @property
    def is_open_mpi(self):
        return self.name.startswith("openmpi")

    @property
    def environment(self):
        # Not every compiler wrapper gives programs a run-time path.
        return {**ENVIRONMENT, "LD_LIBRARY_PATH": Path(self.config("LIBRARY")).parent}

    def has(self, symbol):
        return symbol in (BUILD / "generated" / self.name / "symbols.txt").read_text().split()

    def compile(self, source, *flags):
        language = {".c": "CC", ".cpp": "CXX"}.get(Path(source).suffix, "FC")
        if not self.config(language):
            pytest.skip(f"{self.name} has no compiler wrapper for {source}")
        return compile_with(self.config(language), source, *flags)

    def polite_environment(self, env=None):
        """MPICH's ranks spin, unless a shim makes them yield."""
        env = {**self.environment, **(env or {})}
        if not self.is_open_mpi:
            polite = compile_serial("mpi/yield.c", "-shared", "-fPIC", "-ldl")
            env["LD_PRELOAD"] = f"{env.get('LD_PRELOAD', '')} {polite}".strip()
        return env

    def launch(self, *arguments, env=None, **options):
        """mpiexec with any arguments."""
        return run(self.config("EXEC"), *arguments, env=self.polite_environment(env), **options)

    def run(self, ranks, *command, **options):
        return self.launch("-n", ranks, *command, **options)

    def profrun(self, ranks, *command, **options):
        return self.run(ranks, PROFRUN, *command, **options)


MPIS = [Mpi(name) for name in CONFIG.get("MPI_SETS", "").split()]
each_mpi = pytest.mark.parametrize("mpi", MPIS, ids=lambda mpi: mpi.name)


def mpi_named(name):
    if Mpi(name) not in MPIS:
        pytest.skip(f"configure did not find {name}")
    return Mpi(name)


def first_mpi():
    if not MPIS:
        pytest.skip("configure found no MPI")
    return MPIS[0]


def runs_in(folder):
    return sorted(Path(folder).glob("*.prof"))


def messages(result):
    """What the runtime said."""
    return [line for line in result.stderr.splitlines() if line.startswith("profmpi:")]


def line_of(source, marker):
    """The number of the one line of a source, named from test/, that has this text."""
    lines = (SOURCE / "test" / source).read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if marker in line]
    return number
