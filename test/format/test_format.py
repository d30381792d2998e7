"""pprof against the second reader, on a new run and on a stored one of each format version."""
import shutil
from collections import Counter

import pytest

from support.build import SOURCE
from support.commands import only, pprof, table
from support.mpi import PROFMPI, first_mpi, runs_in
from support.reader import path_of, read_run

STORED = sorted((SOURCE / "test/fixtures").glob("format-*"))


def assert_readers_agree(folder):
    calls, seconds, cpu_time, moved = Counter(), Counter(), Counter(), Counter()
    for rank, process in read_run(folder).ranks.items():
        for thread in process.threads.values():
            for node in thread.nodes:
                key = rank, thread.number, path_of(node)
                calls[key] += node.calls
                seconds[key] += node.exclusive / process.ticks_per_second
                cpu_time[key] += node.counters[0] / 1e9
                if hasattr(node, "histogram"):
                    moved[rank, node.name] += node.sent + node.received
                    assert sum(node.histogram.values()) == node.calls
                    assert node.shortest * node.calls <= node.ticks <= node.longest * node.calls
    rows = {(row["rank"], row["thread"], row["path"]): row for row in table("callpath", folder)}
    assert {key: row["calls"] for key, row in rows.items()} == calls
    assert {key: row["excl_s"] for key, row in rows.items()} == pytest.approx(dict(seconds))
    assert {key: row["excl_cpu_time"] for key, row in rows.items()} == pytest.approx(dict(cpu_time))
    assert {(row["rank"], row["name"]): row["bytes_sent"] + row["bytes_recv"]
            for row in table("mpi", folder)} == moved


def assert_is_the_stencil(folder):
    assert_readers_agree(folder)
    site = only(table("mpi", "--sites", folder), rank=1, name="MPI_Allreduce")
    assert (site["function"], site["calls"], site["bytes_sent"]) == ("total_heat", 20, 160)
    assert only(table("comm", folder), src=0)["bytes"] == 400 * 8192
    pprof("--strict", folder)


def test_a_new_run(tmp_path):
    mpi = first_mpi()
    mpi.run(2, mpi.compile("../share/examples/stencil.c", "-O2", *PROFMPI), cwd=tmp_path,
            env={"PROFMPI_COUNTERS": "cpu_time"})
    assert_is_the_stencil(runs_in(tmp_path)[0])


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
def test_a_stored_run(tmp_path, stored):
    assert_is_the_stencil(shutil.copytree(stored, tmp_path / "stored.prof"))


def test_the_current_version_is_stored():
    version = (SOURCE / "lib/format/format.h").read_text().split("FORMAT_VERSION ")[1].split()[0]
    assert f"format-{version}" in [path.name for path in STORED]
