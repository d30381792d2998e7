import functools
import re

import pytest

from support.build import BUILD, CONFIG, PROFRUN, has
from support.commands import only, pprof, run, table
from support.mpi import PROF, compile_serial, messages

FAULTS, TASK_CLOCK = "perf::PAGE-FAULTS", "perf::TASK-CLOCK"


@functools.lru_cache(maxsize=None)
def listed():
    return [line.split()[0] for line in run(PROFRUN, "--list-counters").stdout.splitlines()]


def needs(*counters):
    for counter in counters:
        if counter not in listed():
            pytest.skip(f"this machine cannot count {counter}")


def measure(folder, *counters, flags=(), env=None):
    return run(compile_serial("timers/counters.c", *PROF, *flags), cwd=folder,
               env={"PROFMPI_COUNTERS": ",".join(counters), **(env or {})})


@pytest.mark.parametrize("papi_has_them", [True, False])
def test_page_faults_and_clocks_together(tmp_path, papi_has_them, request):
    needs(FAULTS, TASK_CLOCK)
    if not papi_has_them:
        request.getfixturevalue("fake_papi")
    assert measure(tmp_path, FAULTS, "cpu_time", TASK_CLOCK,
                   env={"LD_LIBRARY_PATH": tmp_path}).stderr == ""
    flat = table("flat", tmp_path)
    # Making the node of "inner" may touch a page of ours, inside "outer".
    outer = only(flat, name="outer")
    assert 1000 <= outer[f"excl_{FAULTS}"] <= 1002
    assert outer[f"incl_{FAULTS}"] == outer[f"excl_{FAULTS}"] + 300
    assert only(flat, name="inner")[f"excl_{FAULTS}"] == 300
    assert only(flat, name="worker", thread=1)[f"incl_{FAULTS}"] == 700
    spin, sleep = only(flat, name="spin"), only(flat, name="sleep")
    assert spin["excl_cpu_time"] == pytest.approx(0.05, rel=0.1)
    assert 0.045e9 < spin[f"excl_{TASK_CLOCK}"] < 1.01e9 * spin["excl_s"]
    assert sleep["excl_cpu_time"] < 0.005 and sleep[f"excl_{TASK_CLOCK}"] < 0.01e9
    paths = table("callpath", tmp_path)
    assert only(paths, path=".application => outer => inner")[f"incl_{FAULTS}"] == 300


def test_presets(tmp_path):
    needs("PAPI_TOT_INS", "PAPI_TOT_CYC")
    measure(tmp_path, "PAPI_TOT_INS", "PAPI_TOT_CYC")
    flat = table("flat", tmp_path)
    assert only(flat, name="spin")["excl_PAPI_TOT_INS"] > \
        10 * only(flat, name="sleep")["excl_PAPI_TOT_INS"]


@pytest.mark.parametrize("counter", ["PAPI_TOT_CYC", "PAPI_TOT_CYX", "perf::PAGE-FOULTS"])
def test_an_unavailable_counter_is_named_and_left_out(tmp_path, counter):
    if counter in listed():
        counter = "PAPI_NO_SUCH"
    [warning] = messages(measure(tmp_path, counter, "cpu_time"))
    assert re.search(f"{counter} is left out: .+ `profrun --list-counters`", warning)
    assert [column for column in table("flat", tmp_path)[0] if column.startswith("excl_")] == [
        "excl_s", "excl_cpu_time"]


def test_context_switches_are_counted_or_refused(tmp_path):
    needs(FAULTS)
    name = "perf::CONTEXT-SWITCHES"
    result = measure(tmp_path, name)
    if name in listed():
        assert only(table("flat", tmp_path), name="sleep")[f"excl_{name}"] >= 1
    else:
        assert "perf_event_paranoid" in result.stderr


def test_every_listed_counter_starts(tmp_path):
    assert listed()[0] == "cpu_time"
    for counter in listed()[:40:4]:
        assert run(PROFRUN, "--counters", counter, "true", cwd=tmp_path).stderr == ""


@pytest.fixture
def fake_papi(tmp_path):
    if not has("PAPI"):
        pytest.skip("configure found no PAPI")
    soname = re.search(r'PAPI_SONAME "(.*)"', (BUILD / "config.h").read_text())[1]
    library = compile_serial("timers/fake_papi.c", "-shared", "-fPIC",
                             *CONFIG["PAPI_CPPFLAGS"].split())
    (tmp_path / soname).symlink_to(library)
    return library


def test_more_events_than_counters_are_estimates(tmp_path, fake_papi):
    events = ["PAPI_TOT_CYC", "PAPI_L1_DCM", "PAPI_TOT_INS"]
    [warning] = messages(measure(tmp_path, *events, "ALONE", env={"LD_LIBRARY_PATH": tmp_path}))
    assert "ALONE is left out: it cannot be counted together" in warning
    row = only(table("flat", tmp_path), name="spin")
    assert [row[f"excl_{event}"] for event in events] == [1, 2, 3]
    assert "estimate" in pprof("flat", tmp_path, "--format", "csv").stderr


def test_events_that_fit_are_exact(tmp_path, fake_papi):
    measure(tmp_path, "PAPI_TOT_CYC", "PAPI_TOT_INS", env={"LD_LIBRARY_PATH": tmp_path})
    assert "estimate" not in pprof("flat", tmp_path, "--format", "csv").stderr
    assert only(table("flat", tmp_path), name="outer")["incl_PAPI_TOT_INS"] == 9


def test_a_program_that_uses_papi_keeps_it(tmp_path, fake_papi):
    [warning] = messages(measure(tmp_path, "PAPI_TOT_CYC", "cpu_time",
                                 flags=("-Wl,--no-as-needed", fake_papi)))
    assert "linked with PAPI itself" in warning
    assert "excl_cpu_time" in table("flat", tmp_path)[0]
