"""A small planted trace with one of everything. Its times are multiples of `unit` seconds."""
from support.planted_trace import ALL_TO_ALL, FORKS, WRITE, Clock, Job


def sample_job(unit=1.0, steps=3, origin=10**12):
    """Each step takes 10 units, from 2 on. Rank 0 sends 800 bytes in each, and rank 1 waits."""
    job = Job(2)
    for process in job.processes:
        process.clock = Clock(origin=origin)
        process.counters = {"cycles": 0, "cells": 0}
    first, second = job.threads
    for thread in job.threads:
        thread.counters([0], 0)
        thread.timer("MPI_Init", 0, 2 * unit)
    for step in range(steps):
        at = [(2 + 10 * step + offset) * unit for offset in range(11)]
        first.mark(f"step {step}", at[0])
        with first.call("step", at[0], at[10]):
            first.counters([600 * step], at[0])
            with first.call("work", at[0], at[6]):
                first.value("residual", step + 1, at[1])
                first.count(0, 5, at[1])
                first.counters([600 * step + 600], at[6])
            with first.call("MPI_Send", at[6], at[7]):
                first.send(1, size=800, tag=7)
            with first.call("MPI_Allreduce", at[8], at[10]):
                first.collective(ALL_TO_ALL, sent=8, received=8)
        with second.call("step", at[0], at[10]):
            with second.call("MPI_Irecv", at[0], at[1]):
                request = second.post()
            second.timer("work", at[1], at[4])
            with second.call("MPI_Wait", at[4], at[7]):
                second.receive(0, size=800, tag=7, request=request)
            with second.call("MPI_File_write", at[7], at[9]):
                second.file("out.dat", WRITE, 4096 * step, 4096)
            with second.call("MPI_Allreduce", at[9], at[10]):
                second.collective(ALL_TO_ALL, sent=8, received=8)
    end = (2 + 10 * steps) * unit
    first.thread_event(FORKS, 9, end)
    for thread in job.threads:
        thread.timer("MPI_Finalize", end, end + unit)
    return job
