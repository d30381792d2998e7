"""A damaged symbols.pmpi."""
from support.commands import pprof
from support.planted import write_run
from support.sample_run import sample_ranks


def test_it_is_named_and_then_rebuilt(tmp_path):
    run = write_run(tmp_path, sample_ranks())
    (run / "symbols.pmpi").write_bytes(b"not a container")
    assert "symbols.pmpi is damaged" in pprof("mpi", "--sites", "--strict", run, status=1).stderr
    pprof("mpi", "--sites", "--strict", run)
