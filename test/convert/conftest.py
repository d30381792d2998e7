import pytest

from support import planted_trace as planted
from support.planted_trace import Communicator, Job

ODD_NAME = 'a "b", <c>: \\d %s é'


def plant_messages(job):
    first, second, third = job.threads
    pair = Communicator(9, 2)
    with first.call("MPI_Irecv", 1, 1.1):
        older, newer, dropped = first.post(), first.post(), first.post()
    with second.call("MPI_Isend", 1.2, 1.3):
        request = second.send(0, 100, tag=5, nonblocking=True)
    with second.call("MPI_Send", 1.4, 1.5):
        second.send(0, 200, tag=5)
    with second.call("MPI_Wait", 1.5, 1.6):
        second.complete(request)
    with first.call("MPI_Waitall", 1.1, 2):
        first.receive(1, 200, tag=5, request=newer, ordinal=1)
        first.receive(1, 100, tag=5, request=older, ordinal=0)
        first.complete(dropped, cancelled=True)
    for step in range(3):
        with third.call("MPI_Ssend", 2 + step, 2.25 + step):
            third.send(1, 2**33 + step, comm=pair)
        with second.call("MPI_Recv", 2.1 + step, 2.75 + step):
            second.receive(2, 2**33 + step, comm=pair)
    with third.call("MPI_Send", 4.8, 4.9):
        third.send(-1, 8)


def plant_operations(thread):
    with thread.call("MPI_Bcast", 5, 5.5):
        thread.collective(planted.ONE_TO_ALL, root=2, sent=8, received=16)
    with thread.call("MPI_Ineighbor_alltoall", 5.5, 5.6):
        requests = [thread.collective(planted.NEIGHBOURS, sent=4, received=4, nonblocking=True)]
    with thread.call("MPI_File_open", 5.6, 5.7):
        thread.file(ODD_NAME)
    with thread.call("MPI_File_write_at", 5.7, 5.8):
        thread.file(ODD_NAME, planted.WRITE, offset=4096, size=512)
    with thread.call("MPI_File_iread", 5.8, 5.9):
        requests.append(thread.file(ODD_NAME, planted.READ, size=64, nonblocking=True))
    with thread.call("MPI_File_sync", 5.9, 6):
        thread.file(ODD_NAME)
    with thread.call("MPI_Put", 6, 6.1):
        thread.one_sided(1, sent=32)
    with thread.call("MPI_Rget_accumulate", 6.1, 6.2):
        requests.append(thread.one_sided(0, sent=8, received=24, nonblocking=True))
    with thread.call("MPI_Waitall", 6.2, 6.5):
        for request in requests:
            thread.complete(request)


def plant_the_rest(job):
    main, process = job.threads[0], job.processes[0]
    process.counters = {"PAPI_TOT_INS": 0, "cpu_time": 2, "cells": 0}
    worker = process.new_thread("worker")
    main.counters([100, 10**9], 7)
    with main.call(ODD_NAME, 7, 9, group="SOLVER|PHASE"):
        main.value(ODD_NAME, 0.1, 7.1)
        main.value("residual", -1e300, 7.2, per_path=True)
        main.count(0, -5, 7.3)
        main.raw(2, b"", 7.35)
        main.thread_event(planted.FORKS, 77, 7.4)
        main.flush(7.5, 0.25)
        main.mark(ODD_NAME, 8)
        main.thread_event(planted.JOINS, 77, 8.6)
        main.thread_event(planted.WAITED, 78, 8.7)
        main.counters([350, 3 * 10**9], 9)
    worker.begin(7.45)
    worker.thread_event(planted.BEGINS, 77, 7.45)
    with worker.call(ODD_NAME, 7.5, 8.4, group="SOLVER|PHASE", is_call=False):
        worker.timer("omp barrier", 8, 8.25, group="OPENMP|WAIT")
    worker.thread_event(planted.ENDS, 77, 8.5)
    worker.end(8.5)
    with job.threads[1].call("partly traced", 7, 9):
        job.threads[1].switch(False, 7.5)
        job.threads[1].switch(True, 8.5)


@pytest.fixture(scope="session")
def every_kind(tmp_path_factory):
    """A run of three ranks and ten seconds, with every kind of event."""
    job = Job(3)
    job.processes[2].host = "node1"
    for thread in job.threads:
        thread.timer("MPI_Init", 0.25, 0.5)
    plant_messages(job)
    for thread in job.threads:
        plant_operations(thread)
    plant_the_rest(job)
    for thread in job.threads:
        thread.timer("MPI_Finalize", 9.5, 10)
    return job.write(tmp_path_factory.mktemp("every-kind"))
