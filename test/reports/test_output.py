"""Users' names in each format, and text on terminals."""
import json
import os
import pty
import subprocess
import unicodedata

import pytest

from support.build import PPROF
from support.commands import pprof, run, table
from support.planted import Mpi, Rank, Timer, root, write_run
from support.sample_run import REPORTS, hybrid_ranks

AWKWARD = ['a,b "c"', "line\nbreak\r", "\x1b[31mred\x07", "\x9b1m", "日本語の名前" * 9, "e\u0301",
           "\u202eevil", "=1+1", "-x", "back\\slash", "", "%s%n", "x" * 65536]
INVALID = b"bad\xff\xc3(\xed\xa0\x80\xc0\x80".decode(errors="surrogateescape")


@pytest.fixture
def awkward(tmp_path):
    timers = [Timer(name, 1) for name in [*AWKWARD, INVALID]]
    return write_run(tmp_path, [Rank(root(99, *timers), host="\x1b]0;h", notes=["\x1b[2J"])])


def width(line):
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
               for c in line)


def test_csv_keeps_names(awkward):
    assert {row["name"] for row in table("flat", awkward)} == {".application", INVALID, *AWKWARD}


def test_csv_defuses_formulas(awkward):
    output = pprof("flat", awkward, "--format", "csv").stdout
    assert ",'=1+1," in output and ",'-x," in output


def test_json_is_valid(awkward):
    output = pprof("flat", awkward, "--format", "json").stdout
    names = {row["name"] for row in json.loads(output.encode())}
    assert names == {".application", "bad\ufffd\ufffd(" + "\ufffd" * 5, *AWKWARD}


@pytest.mark.parametrize("report", [[], ["flat"], ["callpath"], ["summary"], ["nodes"], ["info"]])
def test_text_is_safe_and_fits(awkward, report):
    result = pprof(*report, awkward, env={"COLUMNS": 80, "LC_ALL": "C.UTF-8"})
    everything = (result.stdout + result.stderr).encode().decode()
    assert all(c == "\n" or unicodedata.category(c) not in ("Cc", "Cf") for c in everything)
    assert max(map(width, result.stdout.splitlines())) <= 80


def test_wide_characters_keep_columns_aligned(tmp_path):
    run = write_run(tmp_path, [Rank(root(1), host=host) for host in ("計算機", "e\u0301", "plain")])
    assert len(set(map(width, pprof("nodes", run).stdout.splitlines()[1:]))) == 1


def test_no_name_is_cut_without_a_width(awkward):
    assert "x" * 65536 in pprof(awkward).stdout


@pytest.mark.parametrize("columns", [50, 80, 140])
def test_every_report_fits(tmp_path, columns):
    ranks = hybrid_ranks(40)
    ranks[0].tree.children.append(Mpi("MPI_Neighbor_alltoallw_init_c", 0.5, counts=(1, 1, 1)))
    run = write_run(tmp_path, ranks)
    for report in REPORTS:
        output = pprof(*report, run, env={"COLUMNS": columns}).stdout
        assert max(map(width, output.splitlines())) <= columns, output


def test_json_and_csv_hold_the_same_table(tmp_path):
    sample = write_run(tmp_path, hybrid_ranks())
    for report in REPORTS:
        rows = json.loads(pprof(*report, sample, "--format", "json").stdout)
        assert [list(row) for row in rows] == [list(row) for row in table(*report, sample)]


def test_numbers_have_full_precision(tmp_path):
    run = write_run(tmp_path, [Rank(root(1, Timer("a", 1 / 3, calls=2**64 - 1)),
                                    ticks_per_second=3)])
    row = table("flat", run)[1]
    assert (row["calls"], row["excl_s"]) == (2**64 - 1, 1 / 3)


def on_terminal(*arguments, **variables):
    screen, device = pty.openpty()
    with subprocess.Popen([PPROF, *arguments], stdout=device, stderr=subprocess.DEVNULL,
                          env={"TERM": "xterm", **variables}), open(screen, "rb", 0) as stream:
        os.close(device)
        output = b""
        try:
            while block := stream.read(65536):
                output += block
        except OSError:  # the terminal's way of saying that the writer has gone
            pass
    return output


def test_colour_only_on_a_terminal(sample):
    assert b"\x1b[" in on_terminal("summary", sample)
    assert b"\x1b" not in on_terminal("summary", sample, NO_COLOR="1")
    assert "\x1b" not in pprof("summary", sample).stdout


def test_csv_on_a_terminal_is_safe(awkward):
    assert b"\x1b" not in on_terminal("flat", "--format=csv", awkward)


def test_failed_write_is_an_error_but_a_closed_pipe_is_not(awkward):
    full = run("sh", "-c", '"$0" "$1" >/dev/full', PPROF, awkward, status=2)
    assert "No space left" in full.stderr
    assert "cannot write" not in run("sh", "-c", '"$0" "$1" | true', PPROF, awkward).stderr


def test_failed_write_is_an_error_in_watch(sample):
    full = run("sh", "-c", '"$0" watch --once "$1" >/dev/full', PPROF, sample, status=2)
    assert "No space left" in full.stderr
