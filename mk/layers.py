"""Checks that every #include between folders points downwards."""
import re
import sys
from pathlib import Path
from typing import Dict, Iterator, List, Tuple

# Lowest first. A folder may use the lines above its own, but not its neighbours on the line.
COMMON = ["api lib/base", "lib/format"]
RUNTIME = COMMON + [
    "lib/core",
    "lib/image lib/features/counters",
    "lib/output",
    "bin lib/trace lib/front lib/interpose lib/features/functions lib/features/openmp",
    "lib/api lib/mpi lib/heap lib/java lib/patch lib/features/sample lib/features",
]
TOOLS = COMMON + [
    "lib/image pprof/util",
    "pprof/symbols pprof/parallel bin",
    "pprof/model",
    "pprof/import pprof/trace",
    "pprof/analysis",
    "pprof/render",
    "pprof/export",
    "pprof/heap pprof/replay pprof/sample pprof/live pprof/functions pprof/source",
    "pprof/pack",
    "pprof/convert pprof/structure pprof/compare pprof/advice bin/rewrite",
    "pprof/predict pprof/fold pprof/db pprof/scaling bin/profcc",
    "pprof/view",
    "pprof/cmd",
    "lib/reader",
]

# The few includes that point upwards, as (folder, pattern of the header).
EXCEPTIONS = [
    ("lib/output", "lib/trace/switches.h"),  # `pprof control` switches the trace
    ("pprof/model", "pprof/import/tau.h"),  # a run may be another tool's files
    ("pprof/model", "pprof/convert/foreign.h"),
    ("pprof/analysis", "pprof/*/query.h"),  # each family's options, as plain structs
    ("pprof/analysis", "pprof/predict/predict.h"),  # transfer efficiency takes a replay
    ("pprof/cmd", "lib/core/root.h"),  # the words that steer a live job
]


def heights(lines: List[str]) -> Dict[str, int]:
    return {folder: height for height, line in enumerate(lines) for folder in line.split()}


STACKS = [heights(RUNTIME), heights(TOOLS)]


def folder_of(path: Path) -> str:
    """The nearest listed folder. Each folder under a top one must be listed itself."""
    for parent in path.parents:
        if len(parent.parts) <= 2 or any(str(parent) in stack for stack in STACKS):
            return str(parent)
    raise ValueError(path)


def includes() -> Iterator[Tuple[Path, Path]]:
    for top in ("api", "bin", "lib", "pprof"):
        for source in sorted(Path(top).rglob("*.[chS]")):
            for name in re.findall(r'^#\s*include "(.+)"', source.read_text(), re.MULTILINE):
                if "/" in name and Path(name).exists():
                    yield source, Path(name)


def is_allowed(source: Path, header: Path) -> bool:
    user, used = folder_of(source), folder_of(header)
    stacks = [stack for stack in STACKS if user in stack and used in stack]
    return (user == used
            or any(stack[used] < stack[user] for stack in stacks)
            or any(user == folder and header.match(pattern) for folder, pattern in EXCEPTIONS))


def main() -> int:
    faults = [(source, header) for source, header in includes() if not is_allowed(source, header)]
    for source, header in faults:
        print(f"{source} includes {header}, which is not below it in mk/layers.py")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
