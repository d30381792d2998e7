"""Large traces from test/bench/large_trace.c."""
import functools

from support.build import BUILD, SOURCE
from support.commands import run


@functools.cache
def _generator():
    path = BUILD / "large_trace"
    run("make", f"BUILD={BUILD}", path, cwd=SOURCE, env={"MAKEFLAGS": ""})
    return path


def generate_trace(folder, ranks, events):
    """Writes a run with about that many events, and an index. Returns its exact numbers of events,
    steps, messages, bytes and seconds."""
    lines = run(_generator(), folder, ranks, events).stdout.splitlines()
    return {name: float(value) if "." in value else int(value)
            for name, value in map(str.split, lines)}
