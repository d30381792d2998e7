"""Real page faults, resolved to variables, stacks and allocation sites."""
import pytest
from pytest import approx

from support.commands import only, pprof, run, table, where
from support.mpi import compile_serial, line_of
from support.reader import read_run
from support.recorded_samples import sample_records
from support.sampled_programs import CASES, cases, need_perf_events, needs_symbols, sample

pytestmark = needs_symbols


def faults_by_object(folder):
    need_perf_events()
    result = pprof("samples", "--objects", folder)
    if "page-fault samples" not in result.stderr:
        pytest.skip("this machine samples loads and stores instead")
    return table("samples", "--objects", folder)


@pytest.mark.parametrize("flags", [[], ["--heap"]], ids=["alone", "with-heap"])
def test_each_page_is_charged_to_what_held_it_then(tmp_path, flags):
    sample(tmp_path, cases(), "objects", flags=flags)
    rows = faults_by_object(tmp_path)
    for name, pages in (("grid", 300), ("halo", 100)):
        row = only(rows, object=name, kind="static", used_by="touch")
        assert (row["accesses"], row["bytes"]) == (pages, 4096 * pages)
    for marker, kind, pages in (("first block", "heap", 500), ("second block", "heap", 200),
                                ("mapped", "mapping", 70)):
        row = only(rows, line=line_of(CASES, marker), kind=kind, function="objects")
        assert row["accesses"] == approx(pages, abs=1)
    assert only(rows, line=line_of(CASES, "grown block"))["accesses"] >= 400
    assert only(rows, object="stack of thread 1")["accesses"] >= 58
    assert ("--heap" in flags) == (pprof("heap", tmp_path, status=None).returncode == 0)


def test_addresses_differ_from_run_to_run_and_names_do_not(tmp_path):
    places = set()
    for attempt in "ab":
        (tmp_path / attempt).mkdir()
        sample(tmp_path / attempt, cases(), "objects")
        assert only(faults_by_object(tmp_path / attempt), object="grid")["accesses"] == 300
        places.add(sample_records(read_run(tmp_path / attempt), "module")[0].bias)
    if len(places) == 1:
        pytest.skip("addresses are not randomised here")


def test_cxx_arrays(tmp_path):
    source = "sample/arrays.cpp"
    sample(tmp_path, compile_serial(source))
    rows = faults_by_object(tmp_path)
    assert only(rows, object="mesh::weights")["accesses"] == approx(100, abs=1)
    assert only(rows, line=line_of(source, "the vector"))["accesses"] == approx(200, abs=1)


def test_a_linked_program_names_variables_and_says_what_it_lacks(tmp_path):
    run(cases(), "objects", cwd=tmp_path, env={"PROFMPI_SAMPLE": 1})
    rows = faults_by_object(tmp_path)
    assert where(rows, object="grid", accesses=300) and not where(rows, kind="heap")
    assert "takes `profrun --sample`" in pprof("samples", "--objects", tmp_path).stderr


def test_a_flood_of_faults_and_blocks_is_thinned(tmp_path):
    sample(tmp_path, cases(), "many_faults")
    row = only(faults_by_object(tmp_path), kind="mapping", function="many_faults")
    lost = sum(record.count for record in sample_records(read_run(tmp_path), "loss")
               if record.what == 1)
    assert row["samples"] < 80000 and 95000 - 61 * lost < row["accesses"] < 105000
    assert len(sample_records(read_run(tmp_path), "block")) < 20000
    assert "faster than they are followed" in pprof("samples", "--objects", tmp_path).stderr
