"""Sound inputs for samples.c."""
import struct

from support.fuzz_seeds import PIECE_END
from support.planted import pairs
from support.planted_samples import DRAM, LOAD, LOST_BLOCKS, Planter, stack_of
from support.planted_trace import Clock, Job


def seeds():
    job = Job(2)
    job.processes[0].clock = Clock(origin=0)
    job.processes[0].counters = {"cpu_time": 2}
    planter, thread = Planter(job), job.threads[0]
    with thread.call("step", 0, 1):
        planter.sample(thread, 0.1, ["main", "solve"], counters=[5])
        planter.delay(thread, 0.1, 3e-5)
        with thread.call("MPI_Barrier", 0.2, 0.4):
            planter.sample(thread, 0.3, ["main", ("wrap", "", 0, "/libprofmpi-x.so")], unseen=0.1)
        planter.sample(thread, 0.5, ["main", "solve", "solve"], unseen=0.1, counters=[9])
    planter.allocate(0, 0.1, 0x10000, 0x8000, ["main"])
    planter.allocate(0, 0.3, 0x14000, 0x8000, ["main"], is_mapping=True)
    planter.free(0, 0.4, 0x14000)
    planter.lose(0, LOST_BLOCKS, 1)
    for at, address in enumerate([0x10008, stack_of(thread), 0x15000, planter.variable("a", 8)]):
        planter.access(thread, 0.15 + at / 10, address, LOAD, DRAM, 200)
    thread.end(1)
    profile = job.processes[0].profile(1)
    pieces = [pairs({"ranks": 2, "setting.sample": "on"}),
              profile[64:64 + struct.unpack_from("<I", profile, 28)[0]],
              b"".join(frame for _, _, frame in thread.frames(256)),
              *(bytes([stream << 1 | sequence << 3]) + payload
                for _, stream, sequence, _, payload in planter.blocks(4))]
    for report in range(8):
        yield bytes([report]) + PIECE_END.join(pieces)
