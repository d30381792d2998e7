"""Seeds for trace.c."""
from support.fuzz_seeds import PIECE_END
from support.planted import RUNNING
from support.planted_trace import Clock
from support.sample_trace import sample_job

REPORTS = 16
HEADER_SIZE = 64


def varied_job(variety):
    job = sample_job(1e-6, steps=2, origin=0)
    first, second = job.processes
    worker = first.new_thread("worker")
    with worker.call("hidden", 1e-6, 9e-6, traced=False):
        worker.timer("task", 2e-6, 3e-6, is_call=False)
        worker.checkpoint()
        worker.switch(False, 4e-6)
        worker.switch(True, 5e-6)
        worker.flush(5e-6, 1e-6)
        with worker.call("MPI_Mprobe", 6e-6, 7e-6):
            requests = [worker.post(), worker.post()]
        with worker.call("MPI_Mrecv", 7e-6, 8e-6):
            for request in requests[::-1]:
                worker.receive(1, 8, request=request, uncertain=True)
            worker.complete(worker.one_sided(1, 8, nonblocking=True), cancelled=True)
    if variety % 2:
        second.clock = Clock("other", origin=5000, synced_at=(1e-6, 2e-5), sync_error=-4e-6)
    if variety % 3 == 0:
        first.status = RUNNING
        first.attributes = {"trace.limited": "last", "trace.off_since": "30000"}
    return job


def seeds():
    for report in range(REPORTS):
        pieces = [bytes([report, 0x53]) + (b"\0\x60\x05" if report % 4 == 0 else b"")]
        for process in varied_job(report).processes:
            profile = process.profile(3e-5)
            size = int.from_bytes(profile[28:32], "little")
            pieces.append(bytes([2 * process.rank | 64, 1]) + profile[HEADER_SIZE:][:size])
            for thread in process.threads:
                frames = [frame[2] for frame in thread.frames(40)]
                pieces += [bytes([1 + 2 * process.rank + 4 * thread.number, at // 2])
                           + b"".join(frames[at:at + 2]) for at in range(0, len(frames), 2)]
        yield PIECE_END.join(pieces)
