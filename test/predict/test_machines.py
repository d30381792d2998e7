"""Machine files and the options that stand for their keys."""
import pytest
from pytest import approx

from support.build import SOURCE
from support.commands import pprof, table
from support.planted import write_run
from support.planted_trace import Job
from support.sample_run import sample_ranks


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """One message of 1,000 bytes, and then one of 100,000 back."""
    job = Job(2)
    for sender, size in enumerate((1000, 100_000)):
        with job.threads[sender].call("MPI_Send", 0, 0):
            job.threads[sender].send(1 - sender, size)
        with job.threads[1 - sender].call("MPI_Recv", 0, 0):
            job.threads[1 - sender].receive(sender, size)
    return job.write(tmp_path_factory.mktemp("run"))


def predicted(run, *words):
    return table("predict", run, *words)[0]["predicted_s"]


def with_file(tmp_path, content):
    (tmp_path / "machine").write_bytes(content if isinstance(content, bytes) else content.encode())
    return "--machine", tmp_path / "machine"


@pytest.mark.parametrize("text", ["0.002", "2e-3", "2ms", "2 MS", "2000us", "2000 µs", ".002s"])
def test_times(run, text):
    assert predicted(run, "--latency", text) == approx(0.004)


@pytest.mark.parametrize("text, value", [
    ("1e6", 1e6), ("1M", 1e6), ("1 MB/s", 1e6), ("1MiB/s", 2**20), ("8Mbit/s", 1e6),
    ("8 Mb/s", 1e6), ("8mbps", 1e6), ("1000kB/s", 1e6), ("500 bytes/s", 500)])
def test_bandwidths(run, text, value):
    assert predicted(run, "--bandwidth", text) == approx(101_000 / value)


def test_a_file_as_people_type_it(run, tmp_path):
    machine = with_file(tmp_path, "\ufeff# ours\r\nLatency.Inside: 1 ms # why\r\n\r\n; more\r\n"
                                  "latency = 5\r\n\tEAGER_LIMIT\u00a064k\r\n"
                                  "bandwidth = '1 MB/s, 10 MB/s from 64 KiB'")
    assert predicted(run, *machine) == approx(0.002 + 0.001 + 0.01)
    assert predicted(run, *machine, "--latency", 0) == approx(0.011)
    assert predicted(run, *machine, "--set", "overhead=1") == approx(2)
    assert predicted(run, *machine, "--ideal") == 0


@pytest.mark.parametrize("content, complaint", [
    ("\nlatancy = 1", "machine:2: 'latancy' is no key of a machine; did you mean 'latency'?"),
    ("colour = red", "the keys are cpu-speed, latency"),
    ("latency = 1,5 us", "decimal point"), ("bandwidth = 1,5 GB/s", "decimal point"),
    ("latency = -1", "must be a time"), ("latency = nan", "must be a time"),
    ("latency =", "must be a time"), ("latency = 0x10", "must be a time"),
    ("bandwidth = 0", "above 0"), ("bandwidth = 10 gb/s", "such as 12.5GB/s"),
    ("cpu-speed = 0", "above 0"), ("buses = 1e9", "from 1 to 1024"),
    ("collective.bcast = fast", "none, constant, log or linear"),
    ("placement = 0", "lists the hosts of 1 ranks, but the run has 2"),
    ("placement = cyclic", "needs ranks-per-host"), ("latency = '1", "quotes"),
    ("# nothing", "is empty"), ("latency = 1".encode("utf-16"), "save it as UTF-8")])
def test_a_wrong_file(run, tmp_path, content, complaint):
    assert complaint in pprof("predict", run, *with_file(tmp_path, content), status=2).stderr


@pytest.mark.parametrize("words, complaint", [
    ("--machine nowhere", "cannot read the machine file nowhere"), ("--set buses", "KEY=VALUE"),
    ("--scale work", "TIMER=F"), ("--scale MPI_Send=-1", "TIMER=F"), ("-o -", "needs a folder"),
    ("--sweep latency=1,2 -o out", "is for one")])
def test_wrong_options(run, tmp_path, words, complaint):
    assert complaint in pprof("predict", run, *words.split(), cwd=tmp_path, status=2).stderr


def test_a_run_without_a_trace(tmp_path):
    run = write_run(tmp_path, sample_ranks())
    assert "--trace" in pprof("predict", run, status=2).stderr


@pytest.mark.parametrize("name, expected", [
    ("ethernet", 2 * 0.4e-6 + 101_000 / 6e9), ("infiniband", 2 * 0.3e-6 + 1000 / 5e9 + 1e5 / 12e9)])
def test_the_examples(run, name, expected):
    assert predicted(run, "--machine", SOURCE / f"share/machines/{name}.machine") == \
        approx(expected, abs=1e-9)
