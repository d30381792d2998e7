"""Writes and reads heap streams, following docs/format-heap.md and sharing no code with profmpi."""
import ctypes
import struct
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import xxhash

from support.planted import Rank, root, sint, uint, write_run
from support.reader import HEADER, Values

HEAP = 17
ALLOCATE, FREE, FREE_RECENT, ALLOCATE_AT, FREE_AT, SKIP, USE_SITE, RARE = range(8)
START, FRAME, SITE, RESIDENT, HOLD, RELEASE, RESTORE, MAP, UNMAP, REMAP, EXIT, TIME = range(12)


def record(code, operand, *fields):
    return uint(operand << 3 | code, *fields)


class Stream:
    """One block, whose unit of time is 1,024 ticks."""

    def __init__(self):
        self.data = record(RARE, START, 0, 10, 0, 0)
        self.ticket = self.units = self.address = self.last_site = self.frames = 0

    def site(self, number, addresses, owner=0):
        for address in addresses:
            self.data += record(RARE, FRAME, 0, address)
        self.data += record(RARE, SITE, number - self.last_site, owner, 1, 1, 0, 0, len(addresses),
                            *range(self.frames + len(addresses), self.frames, -1))
        self.frames += len(addresses)
        self.last_site = number

    def event(self, ticket, units, data):
        if ticket != self.ticket:
            self.data += record(SKIP, ticket - self.ticket)
        if units != self.units:
            self.data += record(RARE, TIME, units - self.units)
        self.data += data
        self.ticket, self.units = ticket + 1, units

    def step(self, address):
        step, self.address = Values(sint(address - self.address)).uint(), address
        return step

    def allocation(self, site, size, address=None):
        use = record(USE_SITE, 2 * site)
        return use + (record(ALLOCATE_AT, size, self.step(address)) if address
                      else record(ALLOCATE, size))

    def free(self, site, size, address=None):
        return (record(FREE_AT, self.step(address)) if address
                else record(USE_SITE, 2 * site + 1) + record(FREE, size))


def history(*changes):
    """A stream from (milliseconds, bytes allocated or, if negative, freed), all at one site."""
    stream = Stream()
    stream.site(1, [0x10, 0x20])
    for ticket, (units, size) in enumerate(changes):
        change = stream.allocation if size > 0 else stream.free
        stream.event(ticket, units, change(1, abs(size)))
    stream.event(len(changes), stream.units, record(RARE, EXIT))
    return stream


def stream_chunk(payload, rank, number, sequence=0, last_tick=0):
    header = b"\x89PROFMPI" + struct.pack("<4H4I3Q", 1, HEAP, 0, 0, rank, number, sequence,
                                          len(payload), 0, last_tick,
                                          xxhash.xxh64_intdigest(payload))
    return (header + struct.pack("<Q", xxhash.xxh64_intdigest(header)) + payload
            + bytes(-len(payload) % 8))


def write_heap_run(where, streams_of_ranks, hosts=None, **facts):
    """Each rank lives for 10 s, and a unit of time is a millisecond."""
    hosts = hosts or ["node0"] * len(streams_of_ranks)
    folder = write_run(where, [Rank(root(10), host=host, ticks_per_second=1024000)
                               for host in hosts], **facts)
    (folder / "host-a.pmpi").write_bytes(b"".join(
        stream_chunk(stream.data, rank, number)
        for rank, streams in enumerate(streams_of_ranks) for number, stream in enumerate(streams)))
    return folder


def decompress(payload):
    zstd = ctypes.CDLL("libzstd.so.1")
    zstd.ZSTD_decompress.restype = size = ctypes.c_size_t
    out = ctypes.create_string_buffer(16 << 20)
    return out[:zstd.ZSTD_decompress(out, size(len(out)), payload, size(len(payload)))]


def heap_chunks(folder):
    for path in Path(folder).glob("*.pmpi"):
        data, at = path.read_bytes(), 0
        while at < len(data):
            if data[at:at + 8] == bytes(8):
                at += 8
                continue
            _, _, kind, encoding, _, rank, number, sequence, size, _, last_tick, _, _ = \
                HEADER.unpack_from(data, at)
            if kind == HEAP:
                yield SimpleNamespace(path=path, offset=at, rank=rank, number=number,
                                      sequence=sequence, last_tick=last_tick, encoding=encoding,
                                      payload=data[at + 64:at + 64 + size])
            at += 64 + (size + 7) // 8 * 8


def _events(blocks, owners):
    """(ticket, stream's state, kind, values) for each event of one stream."""
    recent = []
    stream = SimpleNamespace(held=None)
    for block in blocks:
        values = Values(block)
        address = last_site = ticket = 0
        sites = [0, 0]

        def step(folded):
            nonlocal address
            address += Values(uint(folded)).int()
            return address
        while values.at < len(block):
            operand, code = divmod(values.uint(), 8)
            event = None
            if code in (ALLOCATE, ALLOCATE_AT):
                recent = [(sites[0], operand), *recent[:7]]
                event = "allocate", recent[0], step(values.uint()) if code == ALLOCATE_AT else None
            elif code in (FREE, FREE_RECENT):
                event = "free", (sites[1], operand) if code == FREE else recent[operand], None
            elif code == FREE_AT:
                event = "free", None, step(operand)
            elif code == SKIP:
                ticket += operand
            elif code == USE_SITE:
                sites[operand % 2] = operand // 2
            elif operand == START:
                ticket = values.record("ticket shift time frames").ticket
            elif operand == SITE:
                site = values.record("step owner function thread node shared added")
                last_site += site.step
                owners[last_site] = site.owner
                values.record(" frame" * site.added)
            elif operand in (FRAME, RESIDENT, TIME):
                values.record("first" if operand == TIME else "first second")
            else:
                where = step(values.uint()) if operand in (HOLD, MAP, UNMAP, REMAP) else None
                values.record(" field" * {MAP: 2, REMAP: 2, UNMAP: 1}.get(operand, 0))
                event = operand, None, where
            if event:
                yield (ticket, stream, *event)
                ticket += 1


def _events_of_rank(folder, rank, owners):
    latest = {(chunk.number, chunk.sequence): chunk
              for chunk in sorted(heap_chunks(folder), key=lambda chunk: chunk.last_tick)
              if chunk.rank == rank}
    streams = defaultdict(list)
    for (number, _), chunk in sorted(latest.items()):
        streams[number].append(decompress(chunk.payload) if chunk.encoding else chunk.payload)
    return (event for blocks in streams.values() for event in _events(blocks, owners))


def count_frees_by_address(folder):
    return sum(kind == "free" and block is None
               for _, _, kind, block, _ in _events_of_rank(folder, 0, {}))


def read_heap(folder, rank):
    """The columns of `pprof heap` that need no clock. Insists on a perfect run."""
    owners = {}
    events = sorted(_events_of_rank(folder, rank, owners), key=lambda event: event[0])
    assert [event[0] for event in events] == list(range(len(events)))
    at, live, peak, allocs = {}, [0, 0], [0, 0], 0
    for _, stream, kind, block, address in events:
        if kind == "allocate":
            at[address] = block
            live[owners[block[0]]] += block[1]
            allocs += 1
            peak = list(live) if sum(live) > sum(peak) else peak
        elif kind == HOLD:
            stream.held = address, at.pop(address, None)
        elif kind == RESTORE:
            at[stream.held[0]] = stream.held[1]
        elif kind in ("free", RELEASE):
            block = stream.held[1] if kind == RELEASE else block or at.pop(address, None)
            if block:
                live[owners[block[0]]] -= block[1]
    return {"peak_bytes": sum(peak), "user_bytes": peak[0], "mpi_bytes": peak[1], "allocs": allocs,
            "leaked_bytes": sum(live)}
