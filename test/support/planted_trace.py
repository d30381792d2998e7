"""Writes traces with planted times, following docs/format-trace.md and sharing no code with pprof.

Times are true times in seconds, and each thread's must come in order:

    job = Job(2)
    first, second = job.threads
    with first.call("solve", 0, 3):
        with first.call("MPI_Send", 1, 1.5):
            first.send(1, size=800)
    with second.call("MPI_Recv", 0.25, 2):
        second.receive(0, size=800)
    folder = job.write(tmp_path)

A thread begins at 0 and ends with the job's last event, unless begin() and end() say otherwise.
Inside call(), a send has the time of the entry and the other operations that of the exit. Ordinals
and requests are counted here. The profile has the planted calls and times, but no bytes.
"""
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from support.planted import COMPLETE, chunk, pairs, real, section, sint, text, uint

BARRIER, ONE_TO_ALL, ALL_TO_ONE, ALL_TO_ALL, SCAN, NEIGHBOURS, NEW_COMMUNICATOR = range(7)
OTHER, READ, WRITE = range(3)
FORKS, BEGINS, ENDS, JOINS, WAITED = range(5)
STARTED_NS = 1767268800 * 10**9


@dataclass(frozen=True)
class Communicator:
    identity: int
    size: int
    name: str = ""
    creator: str = "MPI_Comm_split"
    remote_size: int = 0


@dataclass(frozen=True)
class Clock:
    """It runs `rate` times as fast as it claims. Its samples, taken at the times `synced_at`, are
    wrong by `sync_error` seconds, and the date that its processes give by `date_error`."""
    name: str = "shared"
    ticks_per_second: int = 10**9
    origin: int = 10**12
    rate: float = 1
    synced_at: tuple = ()
    sync_error: float = 0
    date_error: float = 0

    def tick(self, seconds):
        return self.origin + round(seconds * self.rate * self.ticks_per_second)


@dataclass
class Node:
    parent: int
    name: str
    group: str
    site: int = 0
    traced: bool = True
    calls: int = 0
    ticks: int = 0


class Thread:
    def __init__(self, process, number, name=""):
        self.process, self.number, self.name = process, number, name
        self.nodes = [Node(0, ".application", "DEFAULT")]
        self.children = {}
        self.open = []
        self.exits = []
        self.records = []  # (time, type, what encodes the rest in a frame, position afterwards)
        self.time = 0
        self.is_on = True
        self.has_begun = False
        self.known_nodes = None

    def _position(self):
        traced = [node for node, _ in self.open if self.nodes[node].traced]
        return traced[-1] + 1 if traced and self.is_on else 0

    def _record(self, at, kind, rest=lambda frame: b""):
        assert at >= self.time, f"{at} is before {self.time}"
        self.time = at
        self.records.append((at, kind, rest, self._position()))

    def _operation(self, at, operation, fields, at_entry=False):
        if not self.has_begun:
            self.begin(0)
        if at is None:
            at = self.exits[-1] if self.exits and not at_entry else self.time
        if self.is_on:
            self._record(at, 3, lambda frame: uint(operation) + fields(frame))

    def begin(self, at):
        self.has_begun = True
        self._open(0, at, True)

    def _open(self, node, at, is_call):
        self.open.append((node, at))
        self.nodes[node].calls += is_call
        if self.is_on and self.nodes[node].traced:
            self._record(at, 1 if is_call else 2, lambda frame: uint(node))

    def enter(self, name, at, group=None, site=0x1000, is_call=True, traced=True):
        if not self.has_begun:
            self.begin(0)
        group = group or ("MPI" if name.startswith("MPI_") else "USER")
        key = (self.open[-1][0], name, group, site, traced)
        if key not in self.children:
            self.children[key] = len(self.nodes)
            self.nodes.append(Node(*key))
        self._open(self.children[key], at, is_call)

    def leave(self, at):
        node, entered = self.open.pop()
        clock = self.process.clock
        self.nodes[node].ticks += clock.tick(at) - clock.tick(entered)
        if self.is_on and self.nodes[node].traced:
            self._record(at, 0)

    def end(self, at):
        if not self.has_begun:
            self.begin(0)
        while self.open:
            self.leave(at)

    @contextmanager
    def call(self, name, start, end, **fields):
        self.enter(name, start, **fields)
        self.exits.append(end)
        yield self
        self.leave(self.exits.pop())

    def timer(self, name, start, end, **fields):
        """A call with nothing inside."""
        with self.call(name, start, end, **fields):
            pass

    def switch(self, on, at):
        if not self.has_begun:
            self.begin(0)
        self.is_on = on
        position = self._position()
        self._record(at, 3, lambda frame: uint(1, position))

    def checkpoint(self):
        """The profile will lack the nodes that are new from here on."""
        self.known_nodes = len(self.nodes)

    def _ordinal(self, given, *channel):
        counted = self.process.ordinals[channel]
        self.process.ordinals[channel] += 1
        return counted if given is None else given

    def send(self, peer, size=0, tag=0, comm=None, nonblocking=False, ordinal=None, at=None):
        """Returns its request, which is 0 unless it is non-blocking."""
        row = self.process.row(comm)
        ordinal = self._ordinal(ordinal, "send", peer, tag, row)
        request = self.process.new_request() if nonblocking else 0
        self._operation(at, 4, lambda frame: sint(peer) + uint(tag, row, size, ordinal)
                        + frame.request(request), at_entry=True)
        return request

    def post(self, at=None):
        request = self.process.new_request()
        self._operation(at, 5, lambda frame: frame.request(request))
        return request

    def receive(self, peer, size=0, tag=0, comm=None, request=0, uncertain=False, ordinal=None,
                at=None):
        """`request` is what post() returned, if there was one."""
        row = self.process.row(comm)
        ordinal = self._ordinal(ordinal, "receive", peer, tag, row)
        flagged = 4 * ordinal + bool(request) + 2 * uncertain
        request = request or self.process.new_request()
        self._operation(at, 6, lambda frame: sint(peer) + uint(tag, row, size, flagged)
                        + frame.request(request))

    def complete(self, request, cancelled=False, at=None):
        self._operation(at, 7, lambda frame: frame.request(request) + uint(cancelled))

    def collective(self, shape, root=-1, sent=0, received=0, comm=None, nonblocking=False,
                   ordinal=None, at=None):
        row = self.process.row(comm)
        ordinal = self._ordinal(ordinal, "collective", row)
        request = self.process.new_request() if nonblocking else 0
        self._operation(at, 8, lambda frame: uint(shape, row) + sint(root)
                        + uint(sent, received, ordinal) + frame.request(request))
        return request

    def file(self, name, action=OTHER, offset=-1, size=0, nonblocking=False, at=None):
        request = self.process.new_request() if nonblocking else 0
        self._operation(at, 9, lambda frame: frame.text(name) + uint(action, offset + 1, size)
                        + frame.request(request))
        return request

    def one_sided(self, target, sent=0, received=0, nonblocking=False, at=None):
        request = self.process.new_request() if nonblocking else 0
        self._operation(at, 10, lambda frame: sint(target) + uint(sent, received)
                        + frame.request(request))
        return request

    def value(self, name, value, at, per_path=False):
        self._operation(at, 11, lambda frame: frame.text(name) + uint(per_path) + real(value))

    def counters(self, values, at):
        """The measured ones, since the thread's start. Call it just before an entry or exit."""
        self._operation(at, 12, lambda frame: frame.counters(values))

    def count(self, counter, amount, at):
        self._operation(at, 13, lambda frame: uint(counter) + sint(amount))

    def thread_event(self, action, identity, at):
        self._operation(at, 14, lambda frame: uint(action, identity))

    def flush(self, at, seconds):
        clock = self.process.clock
        self._operation(at, 15, lambda frame: uint(clock.tick(seconds) - clock.tick(0)))

    def mark(self, name, at):
        self._operation(at, 16, lambda frame: frame.text(name))

    def raw(self, operation, fields, at):
        self._operation(at, operation, lambda frame: fields)

    def frames(self, size):
        """Yields the first tick, last tick and bytes of each frame."""
        frame, position = None, 0
        for at, kind, rest, after in self.records:
            tick = self.process.clock.tick(at)
            if frame and len(frame.bytes) >= size:
                yield frame.first_tick, frame.tick, frame.bytes
                frame = None
            frame = frame or _Frame(tick, position)
            fields = rest(frame)
            frame.bytes += uint(4 * (tick - frame.tick) + kind) + fields
            frame.tick, position = tick, after
        if frame:
            yield frame.first_tick, frame.tick, frame.bytes


class _Frame:
    def __init__(self, tick, position):
        self.first_tick = self.tick = tick
        self.bytes = bytearray(uint(3, 0, tick, position))
        self.texts = {}
        self.last_request = 0
        self.last_counters = ()

    def text(self, words):
        if words not in self.texts:
            self.texts[words] = len(self.texts)
            self.bytes += uint(3, 3) + text(words)
        return uint(self.texts[words])

    def request(self, request):
        if not request:
            return uint(0)
        step, self.last_request = request - self.last_request, request
        return uint(1 + (2 * step if step >= 0 else -2 * step - 1))

    def counters(self, values):
        before, self.last_counters = self.last_counters or [0] * len(values), values
        return uint(len(values)) + sint(*(new - old for new, old in zip(values, before)))


@dataclass
class Process:
    """With a status other than COMPLETE, its threads do not end. `counters` maps names to flags."""
    job: "Job"
    rank: int
    host: str = "node0"
    clock: Clock = Clock()
    status: int = COMPLETE
    attributes: dict = field(default_factory=dict)
    counters: dict = field(default_factory=dict)
    threads: list = field(default_factory=list)
    communicators: dict = field(default_factory=dict)
    ordinals: Counter = field(default_factory=Counter)
    requests: int = 0

    def new_thread(self, name=""):
        self.threads.append(Thread(self, len(self.threads), name))
        return self.threads[-1]

    def new_request(self):
        self.requests += 1
        return self.requests

    def row(self, communicator):
        return self.communicators.setdefault(communicator or self.job.world,
                                             len(self.communicators) + 1)

    def _thread_sections(self, thread, names):
        nodes = list(enumerate(thread.nodes[:thread.known_nodes]))
        number = uint(thread.number)
        tree = b"".join(uint(row - node.parent,
                             names.setdefault((node.name, node.group), len(names)),
                             node.calls, node.ticks) for row, node in nodes)
        calls = b"".join(uint(row, 1, 0, node.site, 0, 0, 0, 0, 0) for row, node in nodes
                         if node.group == "MPI")
        return (section(6, number + text(thread.name) + uint(0, len(nodes)) + tree)
                + section(8, number + calls)
                + section(24, number + uint(*(row for row, node in nodes if not node.traced))))

    def _attributes(self):
        clock, reference = self.clock, self.job.processes[0].clock
        error = max(1, round(abs(clock.sync_error) * clock.ticks_per_second))
        samples = " ".join(f"{clock.tick(at)} {reference.tick(at + clock.sync_error)} {error}"
                           for at in clock.synced_at)
        return {"trace.clock": clock.name, **({"trace.sync": samples} if samples else {}),
                **self.attributes}

    def profile(self, end):
        names, clock = {}, self.clock
        threads = b"".join(self._thread_sections(thread, names) for thread in self.threads)
        wall = clock.tick(end) - clock.tick(0)
        in_mpi = sum(node.ticks for node in self.threads[0].nodes if node.group == "MPI")
        payload = b"".join([
            section(1, text(self.host) + uint(
                4242, len(self.job.processes), self.status, 0,
                STARTED_NS + round(clock.date_error * 1e9), clock.ticks_per_second, wall, 0, wall,
                in_mpi, 0)),
            section(2, pairs(self._attributes())),
            section(3, b"".join(text(*name) for name in names)),
            section(5, b"".join(text(name) + uint(flags) for name, flags in self.counters.items())),
            threads,
            section(10, b"".join(uint(comm.identity) + text(comm.name, comm.creator)
                                 + uint(comm.size, comm.remote_size)
                                 for comm in self.communicators)),
        ])
        return chunk(2, payload, self.rank, sequence=1, ticks=(clock.tick(0), clock.tick(end)))


class Job:
    """`threads` are the main threads. A process's clock must be set before its first event."""

    def __init__(self, size):
        self.world = Communicator(1, size, "MPI_COMM_WORLD", "")
        self.processes = [Process(self, rank) for rank in range(size)]
        self.threads = [process.new_thread() for process in self.processes]

    def write(self, where, name="app.20260101-120000.1.prof", frame_size=256, frames_in_a_block=4,
              alter=lambda thread, sequence, payload: (0, payload), end=None, **facts):
        """Returns the run's folder. `alter` gives a block's encoding and payload, or None."""
        threads = [thread for process in self.processes for thread in process.threads]
        end = max(thread.time for thread in threads) if end is None else end
        blocks = []
        for thread in threads:
            if thread.process.status == COMPLETE:
                thread.end(end)
            frames = list(thread.frames(frame_size))
            for sequence, first in enumerate(range(0, len(frames), frames_in_a_block)):
                held = frames[first:first + frames_in_a_block]
                block = alter(thread, sequence, b"".join(frame[2] for frame in held))
                if block:
                    blocks.append(chunk(16, block[1], thread.process.rank, sequence,
                                        encoding=block[0], thread=thread.number,
                                        ticks=(held[0][0], held[-1][1])))
        folder = Path(where) / name
        folder.mkdir(parents=True)
        facts = {"program": "app", "command": "./app", "started_ns": STARTED_NS,
                 "ranks": len(self.processes), **facts}
        (folder / "run.pmpi").write_bytes(chunk(1, pairs(facts)))
        (folder / "profile.pmpi").write_bytes(b"".join(p.profile(end) for p in self.processes))
        (folder / "host-node0.1.pmpi").write_bytes(b"".join(blocks))
        return folder
