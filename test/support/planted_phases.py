"""Plants a sampled program whose iterations consist of phases."""
import math
import random
from dataclasses import dataclass

from support.planted_samples import Planter
from support.planted_trace import Job


@dataclass(frozen=True)
class Phase:
    """`stack` is None where the thread sleeps. `rate` is that of the counter `work`."""
    stack: tuple
    ms: float
    rate: float = 0
    touch: object = None  # called with the planter, thread, time and progress of each sample


def frames(*functions, line=10):
    return (("main", "app.c", 90), *((name, "app.c", line) for name in functions))


THREE = (Phase(frames("advect", line=11), 0.4, 1e9), Phase(frames("solve", line=22), 1.0, 3e9),
         Phase(frames("update", line=33), 0.6, 0.5e9))


class Sampled:
    """A thread that is sampled at jittered intervals of its CPU time. A sample stops it for
    `stall_ms`, which is added to its phase or, if it `keeps_time`, taken out of it. With
    `switches`, which is "forced" or "voluntary", it leaves the CPU for 4 ms at random moments."""

    def __init__(self, planter, thread, seed=1, jitter=0.01, noise=0, stall_ms=0, keeps_time=False,
                 switches=None):
        self.switches, self.switch_count = switches, 0
        self.stall, self.keeps_time = stall_ms / 1000, keeps_time
        self.planter, self.thread, self.jitter, self.noise = planter, thread, jitter, noise
        self.random = random.Random(seed)
        self.now = self.cpu = self.work = 0
        self.interval = self.due = 1 / planter.hz
        thread.process.counters = {"cpu_time": 2, "work": 0}
        thread.begin(0)

    def counters(self):
        return [round(self.cpu * 1e9), round(self.work)]

    def advance(self, seconds, rate):
        if self.switches and self.random.random() < 1 - math.exp(-seconds / 0.002):
            self.now += 0.004
            self.switch_count += 1
        self.now, self.cpu, self.work = (self.now + seconds, self.cpu + seconds,
                                         self.work + seconds * rate)

    def take_sample(self, stack):
        self.advance(0.8 * self.stall, 0)
        self.planter.sample(self.thread, self.now, stack, cpu=self.interval,
                            counters=self.counters())
        if self.stall:
            self.planter.delay(self.thread, self.now, self.stall * self.random.uniform(0.6, 1.2),
                               **{self.switches or "forced": self.switch_count})
        self.advance(0.2 * self.stall, 0)

    def run(self, phase):
        left = seconds = phase.ms / 1000 * self.random.gauss(1, self.jitter)
        if self.random.random() < self.noise * phase.ms:
            self.now += self.random.uniform(0.0005, 0.01)
        if phase.stack is None:
            self.now += seconds
            return
        while self.due <= self.cpu + left:
            left -= self.due - self.cpu
            self.advance(self.due - self.cpu, phase.rate)
            if phase.touch:
                phase.touch(self.planter, self.thread, self.now, 1 - left / seconds)
            self.take_sample(phase.stack)
            left = max(left - self.stall, 0) if self.keeps_time else left
            self.interval = self.random.uniform(0.5, 1.5) / self.planter.hz
            self.due = self.cpu + self.interval
        self.advance(left, phase.rate)

    def enter(self, name, **fields):
        self.thread.counters(self.counters(), self.now)
        self.thread.enter(name, self.now, **fields)

    def leave(self):
        self.thread.counters(self.counters(), self.now)
        self.thread.leave(self.now)

    def call(self, name, ms=0.002, **fields):
        self.enter(name, **fields)
        self.run(Phase(frames("progress"), ms))
        self.leave()


def phases_then_allreduce(phases=THREE):
    def step(script, number):
        for phase in phases:
            script.run(phase)
        script.call("MPI_Allreduce")
    return step


def sampled_run(where, step=phases_then_allreduce(), count=1000, hz=300, ranks=1, mpi=True,
                name="app.prof", seed=1, prepare=lambda planter: None, **options):
    job = Job(ranks)
    planter = Planter(job, hz)
    prepare(planter)
    for rank, thread in enumerate(job.threads):
        script = Sampled(planter, thread, seed=seed + rank, **options)
        script.run(Phase(frames("read_input"), 100, 1e8))
        if mpi:
            script.call("MPI_Init", 5)
            script.run(Phase(frames("set_up"), 30, 1e8))
        for number in range(count):
            step(script, number)
        script.run(Phase(frames("write_output"), 50, 1e8))
        if mpi:
            script.call("MPI_Finalize", 5)
        thread.end(script.now)
    return planter.write(where, name=name, frame_size=4096)
