"""TAU's files when some are missing, cut short or corrupt."""
import os
from collections import Counter

import pytest

from support.build import has
from support.commands import only, pprof, table, where
from support.tau_files import (ROOT, Row, as_text, as_xml, rows_of, sample_events, sample_tree,
                               write_files)

needs_xml = pytest.mark.skipif(not has("EXPAT"), reason="this build lacks expat")
ROWS = rows_of(sample_tree())
TEXT = as_text(ROWS, sample_events(size=1))
MERGED = as_xml({(rank, 0, 0): (ROWS, {"residual": [1, 2]}) for rank in range(3)})


def warnings(folder):
    return pprof("flat", "--strict", folder, status=1).stderr


def test_missing_ranks_and_threads(tmp_path):
    last_sends_on = as_text(ROWS, {"Message size sent to node 4": [1]})
    write_files(tmp_path, {"profile.1.0.1": TEXT, "profile.3.0.0": last_sends_on})
    assert {(row["rank"], row["thread"]) for row in table("flat", tmp_path)} == {(1, 1), (3, 0)}
    assert "ranks 0,2,4 (of 5)" in warnings(tmp_path) and "main thread" in warnings(tmp_path)


def test_a_cut_at_any_byte_keeps_the_whole_rows_and_is_named(tmp_path):
    write_files(tmp_path, {f"profile.{cut}.0.0": TEXT[:cut] for cut in range(len(TEXT) + 1)})
    timers, events = table("flat", tmp_path), table("events", tmp_path)
    whole = where(timers + events, rank=len(TEXT))
    kept = Counter(row["rank"] for row in timers)
    for row in timers + events:
        assert {**row, "rank": len(TEXT)} in whole or row["name"] == "residual"
    for cut in range(len(TEXT)):
        assert kept[cut] == sum(
            line.rstrip().endswith(b'"') and line.count(b'"') == 4
            for line in TEXT[:cut].split(b"\n"))

    # A file may end after its timers, so a cut just there cannot be told.
    timers_end = TEXT.index(b"0 aggregates") + len(b"0 aggregates")
    for first in range(0, len(TEXT), 19):
        cuts = range(first, min(first + 19, len(TEXT)))
        said = pprof("nodes", tmp_path, len(TEXT), *cuts).stderr
        for cut in cuts:
            assert (f"profile.{cut}.0.0 " in said) == (cut - timers_end not in (0, 1)), cut


@pytest.mark.parametrize("junk", [b"4x00", b"NAN", b"\0\0\0", b"1E+300", b""])
def test_a_corrupt_row_costs_only_itself(tmp_path, junk):
    write_files(tmp_path, {"profile.0.0.0": TEXT.replace(b"4000 4000", b"4000 " + junk)})
    assert len(table("flat", tmp_path)) == len(ROWS) - 1
    assert len(table("events", tmp_path)) == len(sample_events())
    assert f"profile.0.0.0 is damaged, first in line 6; lost: 1 of its {len(ROWS)} timer rows" \
        in warnings(tmp_path)


def test_a_corrupt_header_costs_no_row(tmp_path):
    write_files(tmp_path, {"profile.0.0.0": b"\xff" * 20 + TEXT[20:]})
    assert len(table("flat", tmp_path)) == len(ROWS)
    assert "line 1" in warnings(tmp_path)


def test_files_that_are_no_profiles(tmp_path):
    write_files(tmp_path, {"profile.0.0.0": b"hello\n", "profile.1.0.0": b"",
                           "profile.2.0.0/file": b""})
    os.mkfifo(tmp_path / "profile.3.0.0")
    assert "profile.0.0.0 is not a TAU profile" in pprof(tmp_path, status=2).stderr
    with open(tmp_path / "profile.4.0.0", "wb") as sparse:
        sparse.truncate((1 << 30) + 1)
    write_files(tmp_path, {"profile.5.0.0": TEXT, "profile.6.0.0": as_text(ROWS, metric="X")})
    assert [row["rank"] for row in table("nodes", tmp_path)] == [5]
    for loss in ("1.0.0 is empty", "2.0.0: it is not a plain", "3.0.0: it is not a plain",
                 "at most 1 GiB", "6.0.0 measures another metric"):
        assert loss in warnings(tmp_path)


def test_a_lost_counter_is_not_shown_as_zero(tmp_path):
    counts = as_text(ROWS, metric="X")
    write_files(tmp_path, {
        **{f"MULTI__TIME/profile.{rank}.0.0": TEXT for rank in range(4)},
        "MULTI__X/profile.0.0.0": counts, "MULTI__X/profile.2.0.0": b"",
        "MULTI__X/profile.3.0.0": counts[:counts.index(b'"halo')]})
    assert [row["excl_X"] for row in where(table("flat", tmp_path), name="halo")] == \
        [70, "", "", 0]
    for loss in ("TIME/profile.1.0.0 has no counterpart for X", "X/profile.2.0.0 is empty",
                 "X/profile.3.0.0 is cut short", "count as 0"):
        assert loss in warnings(tmp_path)


def test_a_path_past_the_limit(tmp_path):
    path = Row(" => ".join(["f"] * 65537), 1, 0, 1, 1, "TAU_CALLPATH")
    write_files(tmp_path, {"profile.0.0.0": as_text([Row(ROOT, 1, 1, 1, 2), Row("f", 1, 0, 1, 1),
                                                     path])})
    assert "more than 65536 timers" in warnings(tmp_path)
    assert table("callpath", tmp_path)[-1]["path"] == ".application => ... => f"


@needs_xml
def test_a_cut_merged_file(tmp_path):
    whole = table("flat", write_files(tmp_path, {"tauprofile.xml": MERGED}))
    start = MERGED.index(b'<thread id="2')
    rows_start = MERGED.index(b"\n", MERGED.index(b"<interval_data", start)) + 1
    for cut in range(start, len(MERGED) - 3, 7):
        write_files(tmp_path, {"tauprofile.xml": MERGED[:cut]})
        rows = table("flat", tmp_path)
        assert all(row in whole for row in rows)
        assert len(rows) == 2 * len(ROWS) + min(len(ROWS), MERGED[rows_start:cut].count(b"\n"))
        assert "tauprofile.xml is cut short" in warnings(tmp_path)


@needs_xml
@pytest.mark.parametrize("old, new, rows_lost, loss", [
    (b"<name>compute", b"<n<me>compute", 3, "names that were defined"),
    (b"4000 4000", b"4000 ?", 1, "1 row of node 0"),
    (b"4000 4000", b"4000 &<", 1, "rows of node 0"),
    (b"<timestamp>", b"<a>" * 100000, 0, "node 0"),
    (b'<profile thread="1.0.0.77"', b'<profile thread="?"', len(ROWS), "name no thread"),
    (b"<profile thread=", b"<pr?file thread=", len(ROWS), "node 0"),
], ids=range(6))
def test_a_corrupt_merged_file(tmp_path, old, new, rows_lost, loss):
    write_files(tmp_path, {"tauprofile.xml": MERGED.replace(old, new, 1)})
    rows = table("flat", tmp_path)
    assert len(rows) == 3 * len(ROWS) - rows_lost
    assert only(rows, rank=2, name="halo")["incl_s"] == 0.00307
    assert "tauprofile.xml" in warnings(tmp_path) and loss in warnings(tmp_path)


@needs_xml
def test_foreign_xml(tmp_path):
    write_files(tmp_path, {"other.xml": b'<?xml version="1.0"?>\n<a><b/></a>\n'})
    assert "not one of TAU's files" in pprof(tmp_path / "other.xml", status=2).stderr
