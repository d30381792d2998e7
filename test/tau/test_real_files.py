"""Files that TAU wrote, against what TAU's own pprof printed for them."""
import re

import pytest
from pytest import approx

from support.build import has
from support.commands import only, pprof, table, where
from support.outside import outside_data
from support.sample_run import REPORTS

PRINTED = ["flat", "callpath", "callpath-depth2", "two-metrics", "names-threads", "cpi"]
HEADING = re.compile(r"NODE \d+;CONTEXT|USER EVENTS|FUNCTION SUMMARY")
COUNTER_COLUMNS = re.compile(r"^([\d.]+ [num]?s +){2}")


def spelt(name):
    """TAU's pprof leaves out a timer's place in the source."""
    name = re.sub(r"(MPI_\w+)\(\)", r"\1", name.replace(".TAU application", ".application"))
    return " ".join(re.sub(r"\[\{.*", "", name).split())


def parse(text):
    """Maps each heading and name to the numbers as they were printed."""
    rows, heading = {}, ""
    for line in text.splitlines():
        if HEADING.match(line):
            heading = line.strip()
        elif heading and re.match(r" *\d", line):
            *numbers, name = line.split(None, 5 if "EVENTS" in heading else 6)
            rows[heading, spelt(COUNTER_COLUMNS.sub("", name))] = numbers
    return rows


def printed_by_tau(folder):
    return parse((folder / "pprof.txt").read_text(encoding="utf-8"))


def is_path(heading, name):
    return " => " in name and "EVENTS" not in heading


@pytest.mark.parametrize("name", PRINTED)
def test_the_default_report_has_the_same_figures(name):
    folder = outside_data("tau") / name
    theirs = {key: row for key, row in printed_by_tau(folder).items() if not is_path(*key)}
    ours = parse(pprof("--strict", folder).stdout)
    assert ours.keys() == theirs.keys() and len(ours) > 30
    for key, numbers in theirs.items():
        if "EVENTS" in key[0]:
            assert [f"{float(number):.4G}" for number in ours[key]] == numbers, key
        else:
            assert ours[key] == numbers, key


@pytest.mark.parametrize("name", ["callpath", "callpath-depth2", "cpi"])
def test_call_paths(name):
    folder = outside_data("tau") / name
    ours = table("callpath", folder)
    theirs = {key: row for key, row in printed_by_tau(folder).items()
              if is_path(*key) and key[0].startswith("NODE")}
    assert len(theirs) == sum(" => " in row["path"] for row in ours) > 0
    for (heading, path), (_, exclusive, _, calls, _, per_call) in theirs.items():
        row, = (row for row in where(ours, rank=int(re.search(r"\d+", heading)[0]))
                if row["path"].endswith(path))
        assert row["calls"] == int(calls)
        assert row["incl_s"] * 1e6 / row["calls"] == approx(int(per_call), abs=0.5)
        assert row["excl_s"] * 1e3 == approx(float(exclusive), abs=1e-3 if "." in exclusive else 1)


def test_the_merged_file_against_its_own_totals():
    if not has("EXPAT"):
        pytest.skip("this build lacks expat")
    file = outside_data("tau") / "merged/tauprofile.xml"
    text = file.read_text(encoding="utf-8")
    names = dict(re.findall(r'<event id="(\d+)"><name>(.*?)<', text))
    totals = re.search(r'derivedentity="total">\n.*\n([^<]*)', text)[1].splitlines()
    rows = table("flat", "--total", "--strict", file.parent)
    assert len(rows) == len(totals)
    for number, *figures in map(str.split, totals):
        row = only(rows, name=spelt(names[number]))
        assert [row["calls"], row["subrs"], row["excl_s"] * 1e6, row["incl_s"] * 1e6] == \
            approx(list(map(float, figures)))


def test_messages():
    assert [(row["src"], row["dst"], row["messages"], row["bytes"])
            for row in table("comm", outside_data("tau") / "flat")] == \
        [(rank, (rank + 1) % 3, 5, 5120) for rank in range(3)]


@pytest.mark.parametrize(
    "name", PRINTED + ["two-metrics/MULTI__CPU_TIME"] + ["merged"] * has("EXPAT"))
def test_every_report_works(name):
    for report in REPORTS:
        result = pprof(*report, "--strict", outside_data("tau") / name)
        assert (result.stdout or "note:" in result.stderr) and "warning" not in result.stderr
