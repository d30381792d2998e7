"""The command line, and finding the run."""
import re

import pytest

from support.commands import pprof, table
from support.planted import Rank, root, write_run


def wall(*arguments, **options):
    return table("nodes", *arguments, **options)[0]["wall_s"]


def test_newest_run_is_the_one_that_started_last(tmp_path):
    for name, started in (("a.prof", 20), ("b.prof", 100), ("c.prof", 3)):
        write_run(tmp_path, [Rank(root(started))], name, started_ns=started)
    assert wall(cwd=tmp_path) == wall(tmp_path) == wall("-f", tmp_path) == 100
    assert wall("-f", tmp_path / "profile") == 100
    assert wall("a.prof", cwd=tmp_path) == wall(cwd=tmp_path / "a.prof") == 20
    assert wall("-f", tmp_path / "c") == wall(tmp_path / "c.prof/profile.pmpi") == 3
    assert pprof("nodes", "a.prof", "c.prof", cwd=tmp_path).stdout.count("complete") == 2


def test_ranks_and_options_stand_anywhere(sample):
    rows = table("--ranks=3,0-1", "nodes", 1, sample)
    assert [row["rank"] for row in rows] == [0, 1, 3]


def test_word_that_is_also_a_folder_gets_a_hint(sample):
    (sample.parent / "mpi").mkdir()
    assert "write ./mpi for the folder" in pprof("mpi", cwd=sample.parent).stderr


@pytest.mark.parametrize("arguments, message", [
    ("sumary", "did you mean 'summary'?"),
    ("--fromat csv", "did you mean --format?"),
    ("mpi -sites", "did you mean --sites?"),
    ("-z", "unknown option -z"),
    ("mpi -z", "`pprof mpi --help` lists the options"),
    ("--format xml", "takes text|csv|json, not 'xml'"),
    ("--format", "needs a value"),
    ("--strict=1", "takes no value"),
    ("-n -3", "a whole number"),
    ("callpath --threshold nan", "a percentage"),
    ("--ranks 3-1", "such as 0-3,8"),
    ("--ranks 1,", "such as 0-3,8"),
    ("4", "there is no rank 4"),
    ("99999999999999999999", "there is no rank"),
    ("0 flat", "the report comes first"),
    ("flat --sites", "try `pprof mpi --sites`"),
    ("nodes --by tag", "takes --by rank|host"),
    ("flat --sort cals", "did you mean 'calls'?"),
    ("--sort zzz", "this report has excl_s"),
    (". . --format csv", "one run at a time"),
    ("no/where", "No such file"),
    ("-f zzz", "no run has a path that starts with zzz"),
])
def test_wrong_usage_gets_one_line(sample, arguments, message):
    result = pprof(*arguments.split(), cwd=sample.parent, status=2)
    assert result.stdout == "" and result.stderr.count("\n") == 1
    assert message in result.stderr


def test_help_and_version():
    text = pprof("--help").stdout
    assert "Examples:" in text and max(map(len, text.splitlines())) <= 80
    own = pprof("comm", "-h").stdout
    assert "--shade" in own and "--sites" not in own
    assert pprof("--version").stdout.startswith("pprof (profmpi) ")


def test_help_is_an_overview_unless_verbose():
    overview, full = pprof("--help").stdout, pprof("--help", "--verbose").stdout
    assert pprof("--help", "--verbose").stderr == ""
    assert len(overview.splitlines()) <= 100 and max(map(len, full.splitlines())) <= 80
    assert "--format" in overview and "sort by exclusive time" in overview
    assert "--shade" not in overview
    reports = re.findall(r"(?m)^  ([a-z]+) ", overview.split("\nCommon options:")[0])
    assert len(reports) > 30
    for name in reports:
        own = pprof(name, "--help").stdout.partition("\nOptions:")[2].split("\nCommon options:")[0]
        assert not own or f"\nOptions of {name}:{own}" in full
