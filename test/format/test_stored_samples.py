"""A stored run of `profrun --sample=10000 ./cases objects`, from test/sample, stays readable."""
import shutil

import pytest
from pytest import approx

from support.build import SOURCE
from support.commands import only, pprof, table
from support.reader import read_run
from support.recorded_samples import sample_records

STORED = sorted((SOURCE / "test/fixtures").glob("samples-*"))


@pytest.fixture(params=STORED, ids=lambda path: path.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored.prof")


def test_the_objects_are_those_that_the_program_touched(stored):
    rows = table("samples", "--objects", "--strict", stored)
    for name, pages in (("grid", 300), ("halo", 100), ("heap at objects (cases.c:209)", 500),
                        ("heap at objects (cases.c:213)", 200), ("stack of thread 1", 60),
                        ("mapping at objects (cases.c:218)", 70)):
        assert only(rows, object=name, used_by="touch")["accesses"] == pages


def test_the_times_are_those_of_the_second_reader(stored):
    records = sample_records(read_run(stored), "clock")
    rows = table("samples", "--total", stored)
    assert sum(row["samples"] for row in rows) == len(records) > 10
    assert sum(row["excl_s"] for row in rows) == \
        approx(sum(record.cpu + record.unseen for record in records) / 1e9)
    assert only(rows, function="touch")["samples"] > 0
    assert sample_records(read_run(stored), "delay")
    pprof("samples", "--tree", "--strict", stored)


def test_the_current_version_is_stored():
    version = (SOURCE / "lib/format/format.h").read_text().split("FORMAT_VERSION ")[1].split()[0]
    assert f"samples-{version}" in [path.name for path in STORED]
