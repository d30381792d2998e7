"""Sound inputs for heap.c."""
from support import heap_streams as heap
from support.fuzz_seeds import PIECE_END
from support.sample_run import hybrid_rank


def seeds():
    first, second = heap.Stream(), heap.Stream()
    first.site(1, [0x80, 0x300])
    first.site(2, [0x100], owner=1)
    first.data += heap.record(heap.RARE, heap.FRAME, 1, 0x40)
    first.data += heap.record(heap.RARE, heap.SITE, 1, 1, 13, 1, 2, 1, 1, 4)
    events = [lambda stream: stream.allocation(1, 100),
              lambda stream: stream.allocation(3, 1 << 20, 0x7000),
              lambda stream: heap.record(heap.FREE_RECENT, 0),
              lambda stream: heap.record(heap.RARE, heap.HOLD, stream.step(0x7000)),
              lambda stream: heap.record(heap.RARE, heap.MAP, stream.step(0x10000), 0x8000, 2),
              lambda stream: heap.record(heap.RARE, heap.RESTORE),
              lambda stream: heap.record(heap.RARE, heap.UNMAP, stream.step(0x11000), 0x1000),
              lambda stream: stream.free(3, 1 << 20, 0x7000),
              lambda stream: heap.record(heap.RARE, heap.REMAP, stream.step(0x30000), 0x2000, 1),
              lambda stream: heap.record(heap.RARE, heap.RESIDENT, 900, 100)
              + heap.record(heap.RARE, heap.EXIT)]
    for ticket, event in enumerate(events):
        stream = second if ticket % 2 else first
        stream.event(ticket, 1000 * ticket, event(stream))
    pieces = [hybrid_rank(0, 2).payload(2), b"\0" + first.data, b"\2" + second.data,
              b"\1" + heap.history((1, 5), (9, 7), (9, -5)).data]
    for report in range(10):
        yield bytes([report]) + PIECE_END.join(pieces)
