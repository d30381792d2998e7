"""Where the build under test is, and what configure found."""
import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PROF_TEST_BUILD", SOURCE / "build"))
PPROF = BUILD / "bin/pprof"
PROFRUN = BUILD / "bin/profrun"
LIB = BUILD / "lib"

CONFIG = dict(line.split(" := ", 1) for line in (BUILD / "config.mk").read_text().splitlines())


def has(feature):
    """Whether config.h defines HAVE_<feature>."""
    return f"#define HAVE_{feature} " in (BUILD / "config.h").read_text()
