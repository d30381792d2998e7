"""For Spack 1.0 or later. Put it in a repository as packages/profmpi/package.py, and run
`spack install --no-checksum profmpi` in the folder that holds the tarball of `make dist`."""
import os

from spack.package import Executable, Prefix, Spec, depends_on, variant, version
from spack_repo.builtin.build_systems.generic import Package

LIBRARIES = {"papi": ["papi"], "libdwarf": ["libdwarf", "elfutils"], "zstd": ["zstd"],
             "expat": ["expat"], "otf2": ["otf2@3:"], "zlib": ["zlib-api"],
             "capstone": ["capstone"], "sqlite": ["sqlite"],
             "microhttpd": ["libmicrohttpd"]}
HEAVY_LIBRARIES = {"silo": ["silo"], "libclang": ["llvm+clang"], "java": ["java"]}


class Profmpi(Package):
    """Profiler, tracer and analysis tools for MPI programs."""

    url = f"file://{os.getcwd()}/profmpi-0.1.0.tar.gz"
    manual_download = True

    version("0.1.0")

    depends_on("c", type="build")
    depends_on("fortran", type="build")
    depends_on("gmake", type="build")
    depends_on("python", type="build")
    depends_on("py-pycparser", type="build")
    depends_on("xxhash", type="build")
    depends_on("mpi")
    for part, packages in {**LIBRARIES, **HEAVY_LIBRARIES}.items():
        variant(part, default=part in LIBRARIES, description=f"Build with {part}")
        for package in packages:
            depends_on(package, when=f"+{part}")

    def install(self, spec: Spec, prefix: Prefix) -> None:
        options = [f"--prefix={prefix}", f"--with-mpi={spec['mpi'].mpicc}"]
        for part in {**LIBRARIES, **HEAVY_LIBRARIES}:
            if not spec.satisfies(f"+{part}"):
                options.append(f"--without-{part}")
            elif part in ("papi", "libdwarf"):
                options.append(f"--with-{part}={spec[part].prefix}")
        Executable("./configure")(*options)
        Executable("make")(f"-j{os.cpu_count()}", "install")
