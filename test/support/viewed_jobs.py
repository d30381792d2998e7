"""Planted traces for the tests of the viewer."""
from support.planted_trace import (ALL_TO_ALL, BEGINS, ENDS, FORKS, JOINS, WRITE, Communicator,
                                   Job)

MARKUP = '</script><script>alert(1)</script><img src="x" onerror="alert(2)"><!--'


def ring_job(size=4, on_a_host=2, work=2):
    """Three steps of 10 s, from 2 s on. In each, rank R works for `work` + R seconds (R modulo 4),
    sends 1000 (R + 1) bytes with tag R to the next rank, receives until 7 s, and is in an
    MPI_Allreduce from 7.5 + R / 4 to 9 s. Rank 0 then writes a file. Rank 1 has a second thread
    from 2.5 to 4 s. Only the trace has the messages, so reports need a window to show them."""
    job = Job(size)
    for rank, thread in enumerate(job.threads):
        thread.process.host = f"node{rank // on_a_host}"
        thread.timer("MPI_Init", 0, 2)
        for start in 2, 12, 22:
            with thread.call("step", start, start + 10):
                _step(thread, rank, size, start, start + work + rank % 4)
        thread.timer("MPI_Finalize", 32, 33)
    return job


def _step(thread, rank, size, start, worked):
    before = (rank - 1) % size
    with thread.call("work", start, worked):
        if (rank, start) == (1, 2):
            _fork(thread)
    with thread.call("MPI_Send", worked, worked + 0.5):
        thread.send((rank + 1) % size, 1000 * (rank + 1), tag=rank)
    with thread.call("MPI_Recv", worked + 0.5, start + 7):
        thread.receive(before, 1000 * (before + 1), tag=before)
    with thread.call("MPI_Allreduce", start + 7.5 + rank % 4 / 4, start + 9):
        thread.collective(ALL_TO_ALL, sent=8, received=8)
    if rank == 0:
        with thread.call("MPI_File_write", start + 9, start + 10):
            thread.file("out.dat", WRITE, 1000 * start, 4096)


def _fork(thread):
    helper = thread.process.new_thread("helper")
    thread.thread_event(FORKS, 5, 2.25)
    helper.begin(2.5)
    helper.thread_event(BEGINS, 5, 2.5)
    helper.timer("assist", 2.5, 4)
    helper.thread_event(ENDS, 5, 4)
    helper.end(4)
    thread.thread_event(JOINS, 5, 4.25)


def markup_job():
    """Every text that a user can choose is MARKUP."""
    job = Job(2)
    pair = Communicator(9, 2, MARKUP)
    for rank, thread in enumerate(job.threads):
        thread.process.host = MARKUP
        thread.timer("MPI_Init", 0, 1)
        with thread.call(MARKUP, 1, 9, group=MARKUP):
            thread.mark(MARKUP, 1)
            thread.value(MARKUP, 3, 2)
            with thread.call("MPI_Sendrecv", 5 + rank, 7):
                thread.send(1 - rank, 8, comm=pair)
                thread.receive(1 - rank, 8, comm=pair)
            with thread.call("MPI_File_write", 7, 8):
                thread.file(MARKUP, WRITE, 0, 8)
        thread.timer("MPI_Finalize", 9, 10)
    return job
