"""Builds driver.c against the symbols library, and speaks to it."""
import collections
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support.build import BUILD, CONFIG, SOURCE, has
from support.commands import run

HERE = Path(__file__).parent
LAYERS = ["pprof/symbols", "pprof/model", "pprof/util", "lib/base", "lib/format"]
STUBS = ("MPI_Barrier MPI_Bcast MPI_Send MPI_Recv MPI_Abort mpi_barrier_ mpi_send_ mpi_recv_ "
         "mpi_bcast_f08ts_ in_other_library").split()

Frame = collections.namedtuple("Frame", "function file line")
Answer = collections.namedtuple("Answer", "problem frames")
Totals = collections.namedtuple("Totals", "error resolved unresolved sources missing_sources")


class Binary:
    """A binary's identity and its calls, as they are when this object is made."""

    def __init__(self, path):
        self.path = Path(path)
        build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", path).stdout)
        self.build_id = build_id[1] if build_id else ""
        status = self.path.stat()
        self.size, self.modified = status.st_size, status.st_mtime_ns
        self.calls = []
        function = None
        listing = run("objdump", "-d", "--insn-width=16", path).stdout
        for label, address, code, target in re.findall(
                r"^\w+ <(.*)>:$|^ *(\w+):\t([^\t]*)\tcall .*?(?:<([^@>]*).*)?$", listing, re.M):
            if label:
                function = label
            else:
                self.calls.append((function, target, int(address, 16) + len(code.split())))

    def after(self, target, inside=""):
        """The return address of the one call of `target` in functions that match `inside`."""
        found = [address for function, called, address in self.calls
                 if re.fullmatch(target, called) and re.search(inside, function)]
        assert len(found) == 1, f"{len(found)} calls of {target} in {inside} among {self.calls}"
        return found[0]


class Session:
    """One symbols_open() to symbols_close()."""

    def __init__(self, program, folder, search):
        self.process = subprocess.Popen([program, folder], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, text=True)
        for path in search:
            self.send("search", path)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=30)
        assert self.process.returncode == 0

    def send(self, *words):
        print(*words, sep="\t", file=self.process.stdin, flush=True)

    def resolve(self, binary, address, callee=""):
        identity = (binary.path, binary.build_id, binary.size, binary.modified) if binary else ()
        self.send("module", *identity)
        self.send("resolve", address, callee)
        problem, *words = self.process.stdout.readline().rstrip("\n").split("\t")
        return Answer(problem, [Frame(words[i], words[i + 1], int(words[i + 2]))
                                for i in range(0, len(words), 3)])

    def pack(self, sources=False):
        self.send("pack", int(sources))
        return Totals(*map(int, self.process.stdout.readline().split()))


class Workshop:
    """A folder with a copy of programs/, and an empty run."""

    def __init__(self, folder, driver, stubs):
        self.folder = folder.resolve()
        self.driver = driver
        self.stubs = stubs
        self.run = self.folder / "run.prof"
        self.run.mkdir()
        shutil.copytree(HERE / "programs", self.folder, dirs_exist_ok=True)

    binary = staticmethod(Binary)

    def shell(self, *commands):
        for command in commands:
            words = shlex.split(command)
            if not shutil.which(words[0]):
                pytest.skip(f"{words[0]} is not installed")
            run(*words, cwd=self.folder, env={"PWD": self.folder})

    def build(self, command, name="program"):
        self.shell(f"{command} {self.stubs} -o {name}")
        return Binary(self.folder / name)

    def frame(self, function, file, mark):
        """The frame of the line whose comment is `@mark`."""
        lines = (self.folder / file).read_text().splitlines()
        number, = (i + 1 for i, line in enumerate(lines) if re.search(rf"@{mark}\b", line))
        return Frame(function, str(self.folder / file), number)

    def session(self, search=(), driver=None):
        return Session(driver or self.driver, self.run, [self.folder / path for path in search])

    def resolve(self, binary, address, callee="", pack=False, **options):
        with self.session(**options) as session:
            answer = session.resolve(binary, address, callee)
            assert not pack or session.pack().error == 0
        return answer


def build_driver(program, *extras):
    """Uses the unit tests' objects, so that every test here runs under ASan and UBSan."""
    built = BUILD / "unit/asan"
    if not built.exists():
        pytest.skip(f"{built} is missing: run make unit-tests")
    objects = [built / source.relative_to(SOURCE).with_suffix(".o")
               for folder in LAYERS for source in (SOURCE / folder).glob("*.c")]
    archive = program.with_suffix(".a")
    run("ar", "qcs", archive, *filter(Path.exists, objects))
    # With a fixed address, older sanitizer runtimes do not collide with the program.
    run(*shlex.split(f"{CONFIG['CC']} -std=c11 -D_GNU_SOURCE -fsanitize=address,undefined -no-pie"),
        f"-I{SOURCE}", HERE / "driver.c", *extras, archive, "-o", program,
        *shlex.split(f"{CONFIG['LDFLAGS']} {CONFIG['DWARF_LIBS']} -pthread -ldl -lm"))
    return program


@pytest.fixture(scope="session")
def driver(tmp_path_factory):
    return build_driver(tmp_path_factory.mktemp("driver") / "driver")


@pytest.fixture
def driver_without_libdwarf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    (folder / "config.h").touch()
    return build_driver(folder / "driver", f"-I{folder}", SOURCE / "pprof/symbols/binary_absent.c")


@pytest.fixture(scope="session")
def stubs(tmp_path_factory):
    """A library with the routines that the programs call. They are inspected, never run."""
    folder = tmp_path_factory.mktemp("stubs")
    (folder / "stubs.c").write_text("".join(f"void {name}(void) {{}}\n" for name in STUBS))
    run("cc", "-shared", "-fPIC", "stubs.c", "-o", "libstubs.so", cwd=folder)
    return folder / "libstubs.so"


@pytest.fixture
def shop(tmp_path, driver, stubs):
    if not has("LIBDWARF"):
        pytest.skip("built without libdwarf")
    if os.uname().machine != "x86_64":
        pytest.skip("these tests find calls in x86-64 disassembly")
    return Workshop(tmp_path, driver, stubs)
