"""pprof estimate, against the traces that the same programs then leave."""
import shlex

import pytest

from support.build import PROFRUN
from support.commands import only, pprof, run, table
from support.mpi import PROF, compile_serial, first_mpi
from support.planted import Mpi, Rank, Timer, root, write_run


def trace_size(folder):
    return sum(path.stat().st_size for path in folder.glob("*.prof/host-*"))


def estimated(folder, column="bytes"):
    return sum(row[column] for row in table("estimate", folder))


def proposal(folder, *words):
    """The words after profrun, and the lines of a config file."""
    lines = pprof("estimate", folder, *words, env={"COLUMNS": 30}).stdout.splitlines()
    at = next(at for at, line in enumerate(lines) if line.startswith("    profrun"))
    return shlex.split(lines[at])[1:], "\n".join(lines[at + 2:]) + "\n"


def folders(tmp_path, *names):
    for name in names:
        (tmp_path / name).mkdir()
    return [tmp_path / name for name in names]


@pytest.mark.parametrize("flags", [[], ["--counters", "cpu_time"]], ids=str)
def test_timers_and_the_proposed_filter(flags, tmp_path):
    program = compile_serial("tracing/steps.c", *PROF)
    plain, traced, by_flags, by_file = folders(tmp_path, "plain", "traced", "flags", "file")
    run(PROFRUN, *flags, program, "many", cwd=plain)
    run(PROFRUN, *flags, "--trace", program, "many", cwd=traced)
    assert estimated(plain) == pytest.approx(trace_size(traced), rel=0.2 if flags else 0.05)
    if flags:
        return
    words, settings = proposal(plain)
    (tmp_path / "settings").write_text(settings)
    run(PROFRUN, *words, program, "many", cwd=by_flags)
    run(PROFRUN, "--config", tmp_path / "settings", program, "many", cwd=by_file)
    for folder in (by_flags, by_file):
        assert {row["name"] for row in table("flat", folder, "--from", 0)} \
            == {".application", "first", "last"}


def test_messages_and_collectives(tmp_path):
    mpi = first_mpi()
    plain, traced = folders(tmp_path, "plain", "traced")
    program = mpi.compile("trace/halo.c", "-w")
    mpi.profrun(2, program, cwd=plain)
    mpi.profrun(2, "--trace", program, cwd=traced)
    assert estimated(plain) == pytest.approx(trace_size(traced), rel=0.15)


def test_the_filter_keeps_messages_and_names_stay_text(tmp_path):
    odd = "it's a, b; $(x) #*"
    folder = write_run(tmp_path, [Rank(root(
        9000, Timer(odd, 1, calls=10**9), Timer("slower", 8000, calls=4 * 10**7),
        Timer("rare", 1, calls=5), Mpi("MPI_Send", 100, calls=10**8),
        Mpi("MPI_Test", 100, calls=10**9)))])
    words, _ = proposal(folder)
    assert words == ["--trace", "--trace-exclude", "it?s?a??b???(x)???,slower",
                     "--trace-min-duration", "10us", "--trace-limit", "2G"]
    assert proposal(folder, "--aim", 100000)[0][2] == "it?s?a??b???(x)???"
    rows = table("estimate", folder)
    assert only(rows, name="MPI_Send")["filtered_bytes"] == only(rows, name="MPI_Send")["bytes"]
    assert only(rows, name=odd)["filter"] == "excluded"
