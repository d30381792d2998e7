import subprocess
import tempfile
from pathlib import Path

SOURCE = b"""static int __attribute__((noinline)) f(int x, int y) { return x % 7 + y; }
int __m_MOD_g(int x) { return f(x, 3); }
"""


def seeds():
    with tempfile.TemporaryDirectory() as folder:
        for flags in ("-gdwarf-3", "-gdwarf-5", "-g -gz"):
            subprocess.run(["cc", "-O2", *flags.split(), "-shared", "-nostdlib", "-Wl,-N", "-xc",
                            "-", "-o", "lib"], input=SOURCE, cwd=folder, check=True,
                           stderr=subprocess.DEVNULL)
            yield Path(folder, "lib").read_bytes()
