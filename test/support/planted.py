"""Writes runs with planted values, following docs/format.md and sharing no code with the runtime.

Times are given in seconds.
"""
import math
import statistics
import struct
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import xxhash

ALL = 0xFFFFFFFF
COMPLETE, RUNNING, FINALIZING, NO_FINALIZE, ABORTED = range(5)
ESTIMATED, NANOSECONDS = 1, 2


def uint(*values):
    out = bytearray()
    for value in values:
        while value >= 0x80:
            out.append(value & 0x7F | 0x80)
            value >>= 7
        out.append(value)
    return bytes(out)


def sint(*values):
    return uint(*(2 * value if value >= 0 else -2 * value - 1 for value in values))


def real(*values):
    return uint(*(int.from_bytes(struct.pack("<d", value), "little") for value in values))


def text(*values):
    encoded = (v if isinstance(v, bytes) else v.encode(errors="surrogateescape") for v in values)
    return b"".join(uint(len(value)) + value for value in encoded)


def pairs(mapping):
    return b"".join(text(key, str(value)) for key, value in mapping.items())


def section(kind, content):
    return uint(kind) + text(content)


def chunk(kind, payload, rank=ALL, sequence=0, version=1, encoding=0, thread=ALL, ticks=(0, 0)):
    header = b"\x89PROFMPI" + struct.pack(
        "<4H4I3Q", version, kind, encoding, 0, rank, thread, sequence, len(payload), *ticks,
        xxhash.xxh64_intdigest(payload))
    padding = bytes(-len(payload) % 8)
    return header + struct.pack("<Q", xxhash.xxh64_intdigest(header)) + payload + padding


@dataclass
class Event:
    """Kept for its whole thread, unless `per_path` ties it to the timer that holds it."""
    name: str
    values: list
    per_path: bool = False


@dataclass
class Timer:
    """`site` is a (module, address), like the frames of an MPI call."""
    name: str
    seconds: float
    children: list = field(default_factory=list)
    calls: int = 1
    counts: tuple = ()
    group: str = "USER"
    site: tuple = ()
    events: tuple = ()
    is_open: bool = False


@dataclass
class Mpi(Timer):
    """`frames` are (module, address), where a module is None or (path, size, time of change).
    `durations` are those of single calls."""
    group: str = "MPI"
    frames: tuple = ((None, 0x1000),)
    sent: int = 0
    received: int = 0
    durations: tuple = ()


def root(seconds, *children, **fields):
    return Timer(".application", seconds, list(children), group="DEFAULT", **fields)


@dataclass
class Flow:
    """`communicator` is a row of the rank's communicators."""
    destination: int
    messages: int
    length: int
    tag: int = 0
    communicator: int = -1


@dataclass
class Rank:
    """Communicators are (identity, name, creator, size, remote size), I/O rows are (file, routine,
    calls, seconds, bytes), counters map names to flags, and thread names are by number."""
    tree: Timer
    other_threads: list = field(default_factory=list)
    host: str = "node0"
    status: int = COMPLETE
    code: int = 0
    ticks_per_second: int = 10**9
    paused: float = 0
    span: float = 0
    span_mpi: float = 0
    timer_cost: float = 0
    attributes: dict = field(default_factory=dict)
    counters: dict = field(default_factory=dict)
    flows: list = field(default_factory=list)
    communicators: list = field(default_factory=list)
    io: list = field(default_factory=list)
    notes: list = field(default_factory=list)
    thread_names: dict = field(default_factory=dict)

    def payload(self, job_size):
        return _Encoder(self).payload(job_size)


def _flatten(tree):
    """(distance to the parent, node) for each node, without recursion."""
    nodes = [(0, tree)]
    for number, (_, node) in enumerate(nodes):
        for child in node.children:
            nodes.append((len(nodes) - number, child))
    return nodes


def _bucket(ticks):
    fraction, exponent = math.frexp(max(ticks, 1))
    return min(191, 4 * (exponent - 1) + int(8 * fraction) - 4)


def _event(number, event):
    values = event.values
    squares = statistics.pvariance(values) * len(values)
    return (text(event.name) + uint(number + 1 if event.per_path else 0, len(values))
            + real(min(values), max(values), statistics.mean(values), squares))


class _Encoder:
    def __init__(self, rank):
        self.rank = rank
        self.names = {}
        self.modules = {}

    def ticks(self, seconds):
        return round(seconds * self.rank.ticks_per_second)

    def name(self, name, group):
        return self.names.setdefault((name, group), len(self.names))

    def site(self, module, address):
        row = self.modules.setdefault(module, len(self.modules)) if module else -1
        return uint(row + 1, address)

    def mpi_call(self, number, node):
        out = uint(number, len(node.frames)) + b"".join(self.site(*frame) for frame in node.frames)
        durations = [self.ticks(seconds) for seconds in node.durations]
        histogram = Counter(map(_bucket, durations))
        out += uint(node.sent, node.received, min(durations, default=0), max(durations, default=0))
        return out + uint(len(histogram)) + b"".join(uint(*pair) for pair in histogram.items())

    def thread(self, number, tree):
        nodes = _flatten(tree)
        rows = (uint(distance, self.name(node.name, node.group), node.calls,
                     self.ticks(node.seconds)) for distance, node in nodes)
        name = self.rank.thread_names.get(number, "")
        innermost = max((i + 1 for i, (_, node) in enumerate(nodes) if node.is_open), default=0)
        out = section(6, uint(number) + text(name) + uint(innermost, len(nodes)) + b"".join(rows))
        if tree.counts:
            out += section(7, uint(number) + b"".join(sint(*node.counts) for _, node in nodes))
        calls = (self.mpi_call(index, node) for index, (_, node) in enumerate(nodes)
                 if isinstance(node, Mpi))
        events = (_event(index, event) for index, (_, node) in enumerate(nodes)
                  for event in node.events)
        sites = (uint(index) + self.site(*node.site) for index, (_, node) in enumerate(nodes)
                 if node.site)
        return out + b"".join(section(kind, uint(number) + b"".join(content))
                              for kind, content in ((8, calls), (13, events), (14, sites)))

    def io_row(self, file, routine, calls, seconds, size):
        name = self.name(routine, "MPI" if routine.startswith("MPI_") else "IO")
        return text(file) + uint(name, calls, self.ticks(seconds), size)

    def process(self, job_size):
        rank = self.rank
        periods = (rank.tree.seconds + rank.paused, rank.paused, rank.span, rank.span_mpi)
        return (text(rank.host) + uint(4242, job_size, rank.status) + sint(rank.code)
                + uint(0, rank.ticks_per_second, *map(self.ticks, periods))
                + uint(round(rank.timer_cost * 1e12)))

    def payload(self, job_size):
        rank = self.rank
        threads = b"".join(self.thread(*pair)
                           for pair in enumerate([rank.tree, *rank.other_threads]))
        io = b"".join(self.io_row(*row) for row in rank.io)
        flows = b"".join(sint(flow.destination, flow.tag)
                         + uint(flow.communicator + 1, flow.messages, flow.messages * flow.length,
                                flow.length, flow.length) for flow in rank.flows)
        return b"".join([
            section(1, self.process(job_size)),
            section(2, pairs(rank.attributes)),
            section(3, b"".join(text(*name) for name in self.names)),
            section(4, b"".join(text(path, b"") + uint(*rest) for path, *rest in self.modules)),
            section(5, b"".join(text(name) + uint(flags) for name, flags in rank.counters.items())),
            threads,
            section(10, b"".join(uint(identity) + text(name, creator) + uint(*sizes)
                                 for identity, name, creator, *sizes in rank.communicators)),
            section(9, uint(0) + flows),
            section(11, io),
            section(12, text(*rank.notes)),
        ])


def write_run(where, ranks, name="app.20260101-120000.1.prof", **facts):
    """Writes a run into `where` and returns its folder. A rank that is None left no profile."""
    folder = Path(where) / name
    folder.mkdir(parents=True)
    facts = {"program": "app", "command": "./app", "started_ns": 1767268800 * 10**9,
             "ranks": len(ranks), **facts}
    (folder / "run.pmpi").write_bytes(chunk(1, pairs(facts)))
    slots = (chunk(2, rank.payload(len(ranks)), number, sequence=1)
             for number, rank in enumerate(ranks) if rank)
    (folder / "profile.pmpi").write_bytes(
        b"".join(slot + bytes(-len(slot) % 4096) for slot in slots))
    return folder
