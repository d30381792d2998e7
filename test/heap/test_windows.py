"""`pprof heap --from --to`."""
import re

from support.build import PROFRUN
from support.commands import only, pprof, run, table
from support.mpi import PROF, compile_serial, line_of


def test_a_window_has_its_own_peak_and_allocations(tmp_path):
    run(PROFRUN, "--heap", "--trace", compile_serial("heap/stages.c", *PROF), cwd=tmp_path)
    start, end = (row["time_s"] for row in table("log", tmp_path) if row["name"] == "second")
    window = ("--from", start, "--to", end, tmp_path)
    whole, part = only(table("heap", tmp_path)), only(table("heap", *window))
    assert whole["peak_bytes"] - part["peak_bytes"] == 7000000
    assert (part["allocs"], part["bytes"]) == (1, 2000000)
    assert start < part["peak_s"] < end
    assert only(table("heap", "--by", "host", *window))["peak_s"] == part["peak_s"]

    sites = table("heap", "--by", "site", *window)
    for marker, expected in [("passing", (1, 2000000)), ("kept", (0, 500000))]:
        row = only([row for row in sites if row["file"].endswith("stages.c")],
                   line=line_of("heap/stages.c", f"/* {marker} */"))
        assert (row["allocs"], row["peak_bytes"]) == expected
    points = table("heap", "--over-time", *window)
    assert all(start - 1e-6 <= point["time_s"] <= end + 1e-6 for point in points)
    assert max(point["bytes"] for point in points) == part["peak_bytes"]
    assert "need not be a leak" in pprof("heap", "--strict", *window).stderr

    everything = only(table("heap", "--from", 0, tmp_path))
    assert all(everything[name] == whole[name] for name in ("peak_bytes", "allocs", "leaked_bytes"))


def test_runs_side_by_side_show_what_was_allocated_before_the_window(tmp_path):
    run(PROFRUN, "--heap", "--trace", compile_serial("heap/stages.c", *PROF), cwd=tmp_path)
    start = next(row["time_s"] for row in table("log", tmp_path) if row["name"] == "second")
    text = pprof("heap", "--by", "site", "--from", start, tmp_path, tmp_path).stdout
    line = line_of("heap/stages.c", "/* kept */")
    assert re.search(rf"488 KiB +488 KiB +stages.c:{line} in main", text)
