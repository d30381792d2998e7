"""Seeds for source_database.c."""
import subprocess
import tempfile
from pathlib import Path

from support.source_database import FIXTURE, contents


def seeds():
    stored = FIXTURE.read_bytes()
    units = [unit.split(b"\n", 1)[1] for unit in contents(stored)]
    for view in [*range(9), 1, 1, 1]:
        yield bytes([view, 1]) + b"\f\f\f\f".join([contents(stored, "text")[0], *units])
    yield b"\1\0" + stored
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "unit").write_bytes(stored[:stored.index(b"\x7f", 1)])
        subprocess.run(["cc", "-c", "-xassembler", "-", "-o", "unit.o"], cwd=folder, check=True,
                       input=b'.section .profmpi.source\n.incbin "unit"\n')
        yield b"\0\0" + Path(folder, "unit.o").read_bytes()
