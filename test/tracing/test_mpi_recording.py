"""What the runtime records of MPI, by a second reader."""
import pytest

from support.build import PROFRUN
from support.jobs import need_namespaces
from support.mpi import MPIS, each_mpi, first_mpi
from support.recorded_trace import (assert_trace_agrees, events_of, names_in, paired_messages,
                                    read_trace)


def traced(mpi, folder, ranks, program, *arguments, env=None):
    mpi.profrun(ranks, "--trace", program, *arguments, cwd=folder, env=env)
    return assert_trace_agrees(folder)


@each_mpi
@pytest.mark.parametrize("case, threads", [
    ("blocking", 0), ("nothing_moves", 0), ("every_completion", 0), ("persistent", 0),
    ("probes_and_peeks", 0), ("every_completion", 1)])
def test_point_to_point(mpi, case, threads, tmp_path):
    traced(mpi, tmp_path, 2, mpi.compile("mpi/point_to_point.c"), case,
           env={"TEST_THREAD_MULTIPLE": 1} if threads else {})


@pytest.mark.parametrize("mpi", [mpi for mpi in MPIS if mpi.has("MPI_Psend_init")],
                         ids=lambda mpi: mpi.name)
def test_partitioned(mpi, tmp_path):
    traced(mpi, tmp_path, 2, mpi.compile("mpi/point_to_point.c", "-DWITH_PARTITIONED"),
           "partitioned")


@each_mpi
def test_receives_that_complete_in_any_order(mpi, tmp_path):
    trace = traced(mpi, tmp_path, 2, mpi.compile("tracing/orders.c", "-w"))
    assert [send.route for send, _ in paired_messages(trace)] == [(0, 1)] * 360
    assert sum(event.cancelled for event in events_of(trace, "complete")) == 60
    assert 0 < sum(event.flags >> 1 for event in events_of(trace, "receive")) < 360


@each_mpi
@pytest.mark.parametrize("case, form, routine", [
    ("plain", "BLOCKING", "MPI_Bcast"), ("intercommunicator", "NONBLOCKING", "MPI_Ibcast"),
    ("plain", "PERSISTENT", "MPI_Bcast_init")])
def test_collectives_agree_on_their_ordinal_and_root(mpi, case, form, routine, tmp_path):
    if not mpi.has(routine):
        form = "NONBLOCKING"
    trace = traced(mpi, tmp_path, 3, mpi.compile("mpi/collectives.c", f"-DFORM={form}"), case)
    operations = {}
    for rank, process in trace.ranks.items():
        for event in events_of(trace, "collective", rank=rank):
            communicator = process.communicators[event.communicator - 1]
            operations.setdefault((communicator.identity, event.ordinal), []).append(
                (communicator.size + communicator.remote_size, event))
    for members in operations.values():
        assert {size for size, _ in members} == {len(members)}
        assert len({(event.node.name, event.shape) for _, event in members}) == 1
        assert len({event.root for _, event in members} - {-1}) == (members[0][1].shape in (1, 2))
    assert len(operations) > 5


@each_mpi
def test_one_sided_operations_and_files(mpi, tmp_path):
    program = mpi.compile("tracing/targets.c", "-w")
    trace = traced(mpi, tmp_path, 2, program)
    assert [(event.peer, event.sent, event.received)
            for event in events_of(trace, "one_sided", rank=0)] == [(1, 8, 0), (1, 0, 4)]
    assert [(event.text, event.action, event.offset - 1, event.bytes)
            for event in events_of(trace, "file", rank=1) if event.action] == [
        ("data", 2, 116, 8), ("data", 2, 100, 4), ("data", 2, 104, 4), ("data", 1, 116, 8)]


@each_mpi
@pytest.mark.parametrize("binding", [1, 3], ids=["mpif.h", "mpi_f08"])
def test_fortran(mpi, binding, tmp_path):
    trace = traced(mpi, tmp_path, 2, mpi.compile("mpi/bindings.F90", f"-DBINDING={binding}",
                                                 "-ffree-line-length-none",
                                                 "-fallow-argument-mismatch", "-w"))
    assert paired_messages(trace)


def test_rank_0_turns_tracing_on_for_chosen_ranks(tmp_path):
    mpi = first_mpi()
    program = mpi.compile("mpi/point_to_point.c")
    mpi.launch("-n", 1, PROFRUN, "--trace", "--trace-ranks=1", program, "blocking", ":",
               "-n", 1, PROFRUN, program, "blocking", cwd=tmp_path)
    trace = read_trace(tmp_path)
    assert names_in(trace, 0) == {} and names_in(trace, 1)["MPI_Finalize"] == 1


def test_a_clock_that_is_ahead_is_measured(tmp_path):
    need_namespaces("--time")
    mpi = first_mpi()
    command = [PROFRUN, "--trace", "--no-cycle-counter", mpi.compile("mpi/point_to_point.c"),
               "blocking"]
    mpi.launch("-n", 1, *command, ":", "-n", 1, "unshare", "--time", "--monotonic", 1000, "--fork",
               *command, cwd=tmp_path)
    first, second = (process.attributes for process in read_trace(tmp_path).ranks.values())
    assert first["trace.clock"] != second["trace.clock"]
    samples = list(map(int, second["trace.sync"].split()))
    assert len(samples) == 6
    for own, reference, error in (samples[:3], samples[3:]):
        assert abs(own - reference - 1000 * 10**9) <= error
