"""Sound inputs for the fuzz targets to start from: python3 -m support.fuzz_seeds TARGET FOLDER.

A target's inputs come from the function of its name here, or from seeds() in test/fuzz/NAME.py.
"""
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

from support.planted import chunk, pairs, text, uint
from support.sample_run import LIBRARY, PROGRAM, hybrid_rank, sample_rank
from support.tau_files import Call, Row, as_text, as_xml, rows_of, sample_events, sample_tree

TARGETS = Path(__file__).resolve().parents[1] / "fuzz"
PIECE_END = b"\f" * 4
REPORTS = 31
FACTS = pairs({"program": "app", "command": "./app", "ranks": 2, "setting.heap": "off"})


def container():
    whole = chunk(2, b"some payload", 0)
    yield b"\1" + chunk(1, FACTS) + whole + bytes(24) + chunk(2, b"more", 1, sequence=2)
    yield b"\1" + whole[:69] + whole + chunk(16, b"stream" * 9, 0) + whole[:30]
    yield b"\1" + chunk(5, bytes(40)) + chunk(4, whole) + chunk(2, b"new", version=2)


def profile():
    for report in range(REPORTS):
        ranks = [hybrid_rank(0, 2), sample_rank(1, 2)][:1 + report % 2]
        yield bytes([report, report % 5]) + PIECE_END.join(
            [FACTS, *(rank.payload(2) for rank in ranks)])


def symbols():
    def answers(module, *rows):
        path, *identity = module
        return b"\1" + text(path, b"") + uint(*identity) + b"".join(
            uint(address) + text(callee) + uint(4) + text("") + uint(2)
            + text("halo::send(int)", "/src/halo.cpp") + uint(12) + text("main", "m.c") + uint(7)
            for address, callee in rows)

    pieces = [hybrid_rank(0, 1).payload(1), b"\0" + text("/src/halo.cpp") + uint(1) + text("int;"),
              answers(PROGRAM, (0x80, "MPI_Allreduce"), (0x40, ""), (0x300, "")),
              answers(LIBRARY, (0x100, "MPI_Send"), (0x200, "MPI_Send"))]
    for report in range(6):
        yield bytes([report]) + PIECE_END.join(pieces)


def _tau_thread(depth):
    tree = sample_tree()
    tree.children.append(Call("a<b> \"c\"", 1.5, [Call("halo", 2, [Call("halo", 3)])]))
    rows = rows_of(tree, depth) + [Row("MPI_Test() [THROTTLED]", 9, 0, 1, 1, "TAU_DISABLE"),
                                   Row("[SAMPLE] f", 2, 0, 8, 8, "TAU_SAMPLE")]
    rows[2].group += "|TAU_PHASE"
    return rows, {**sample_events(), "Bytes Read <file=a>": [3, 5]}


def tau_text():
    metadata = {"Hostname": "a&b", "pid": 7, "Command Line": "x <y", "Ending Timestamp": 9}
    for report in range(REPORTS):
        rows, events = _tau_thread([0, 2, 3, 9][report % 4])
        second = as_text(rows[:3], metric="X" if report % 3 == 1 else "TIME")
        yield bytes([report, report % 5, report]) + as_text(rows, events, metadata) + PIECE_END \
            + second


def tau_xml():
    for report in range(REPORTS):
        rows, events = _tau_thread([0, 2, 9][report % 3])
        threads = {(1, 0, 0): (rows, events), (0, 0, 0): (rows[:2], {})}
        yield bytes([report, report % 5, report]) + as_xml(
            threads, {"X": 2, "TIME": 1}, "*" if report % 4 else "1.0.0.77")


def config():
    yield b"# a comment\ndir = ~/runs\nstack-depth: 4\nexport PROFMPI_ENABLE=on\r\n"
    yield b"\xef\xbb\xbfparam = 'n=8, mesh = fine' # why\n--counters\xc2\xa0\"A,B\"\ngroup x\n"


def line_program():
    source = "static int f(int x) {\nreturn x % 7;\n}\nint main(int c, char **v) {\n" \
             "while (c-- && v[c])\nc += f(c);\nreturn c;\n}\n"
    with tempfile.TemporaryDirectory() as folder:
        for flags in ("-O0 -gdwarf-3", "-O2 -gdwarf-4", "-O1 -gdwarf-5"):
            subprocess.run([os.environ.get("CC", "cc"), *flags.split(), "-xc", "-", "-o", "app"],
                           input=source.encode(), cwd=folder, check=True)
            subprocess.run(["objcopy", "--dump-section", ".debug_line=lines", "app"], cwd=folder,
                           check=True)
            yield Path(folder, "lines").read_bytes()


def write_seeds(target, folder):
    """Gives the paths. A target without inputs of its own starts from an empty one."""
    own = TARGETS / f"{target}.py"
    make = runpy.run_path(str(own))["seeds"] if own.exists() else globals().get(target)
    Path(folder).mkdir(parents=True, exist_ok=True)
    paths = []
    for number, content in enumerate(make() if make else [b""]):
        paths.append(Path(folder, f"seed-{number}"))
        paths[-1].write_bytes(content)
    return paths


if __name__ == "__main__":
    write_seeds(*sys.argv[1:])
