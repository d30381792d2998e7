"""An option means what the report on the line makes of it."""
from support.commands import pprof, table
from support.planted import Rank, Timer, root, write_run


def test_option_before_the_report_has_that_reports_meaning(tmp_path):
    run = write_run(tmp_path, [Rank(root(3, Timer("flat", 2)))])
    assert pprof("--to", "folded", "-o", "-", "export", run).stdout.count("flat") == 1
    assert "not 'pdf'" in pprof("--to", "pdf", "export", run, status=2).stderr
    assert "a number of seconds" in pprof("--to", "folded", "flat", run, status=2).stderr
    assert "trace" in pprof("--to", "2.5", "export", "--to", "folded", run, status=2).stderr
    assert [row["path"] for row in table("--subtree", "flat", "callpath", run)] == ["flat"]
