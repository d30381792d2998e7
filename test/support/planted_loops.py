"""Plants loops in traces."""
import random

from support.planted_trace import Job

CALL = 2e-6


class Script:
    """A thread with a clock that only moves forward. `noise` is the chance that a millisecond of
    computation is interrupted, as on a busy machine."""

    def __init__(self, thread, noise=0, jitter=0.01, seed=1):
        self.thread, self.noise, self.jitter = thread, noise, jitter
        self.random = random.Random(seed)
        self.now = 0

    def compute(self, ms):
        self.now += ms / 1000 * self.random.gauss(1, self.jitter)
        if self.random.random() < self.noise * ms:
            self.now += self.random.uniform(0.001, 0.012)

    def call(self, name, site=0x1000, seconds=CALL, **fields):
        self.thread.timer(name, self.now, self.now + seconds, site=site, **fields)
        self.now += seconds + 1e-7

    def halo(self, site=0x2000, neighbours=2):
        for _ in range(neighbours):
            self.call("MPI_Irecv", site)
            self.call("MPI_Isend", site + 1)
        self.call("MPI_Waitall", site + 2)

    def timer(self, name, ms, **fields):
        self.thread.enter(name, self.now, **fields)
        self.compute(ms)
        self.thread.leave(self.now)


def planted(where, step, count=200, ranks=2, mpi=True, **options):
    """A run whose ranks start up, call `step(script, number)` so often, and shut down."""
    job = Job(ranks)
    for rank, thread in enumerate(job.threads):
        script = Script(thread, seed=rank + 1, **options)
        script.compute(1)
        if mpi:
            script.call("MPI_Init", seconds=0.05)
            for _ in range(300):
                script.call("MPI_Bcast", 0x100)
                script.compute(0.01)
        script.compute(30)
        for number in range(count):
            step(script, number)
        if mpi:
            script.call("MPI_Reduce", 0x200)
            script.compute(20)
            script.call("MPI_Finalize", seconds=0.01)
        thread.end(script.now + 0.001)
    return job.write(where, frame_size=4096)
