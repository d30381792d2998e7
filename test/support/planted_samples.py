"""Adds samples to a planted trace, following docs/format-samples.md and sharing no code with pprof.

    job = Job(1)
    planter = Planter(job)
    thread = job.threads[0]
    with thread.call("step", 0, 1):
        planter.sample(thread, 0.5, ["main", ("solve", "solver.c", 12)], cpu=0.002, counters=[7])
    grid = planter.variable("grid", size=4096)
    planter.access(thread, 0.6, grid + 64, kind=LOAD, level=L2, cost=14)
    folder = planter.write(tmp_path)

A stack lists its frames from the outside in. A frame is a function, a (function, file, line), or
a list of those for inlined calls, innermost first. A sample's timer is the one that is open in the
thread when it is planted. Records may be planted in any order.
"""
from collections import defaultdict

from support.planted import chunk, sint, text, uint

FAULT, LOAD, STORE = 1, 2, 3
UNKNOWN, L1, FILL_BUFFER, L2, L3, DRAM, REMOTE = range(7)
LOST_SAMPLES, LOST_ACCESSES, LOST_BLOCKS = range(3)
PROGRAM = "/planted/app"
MODULE_SIZE = 1 << 32
FIRST_VARIABLE = 1 << 24
STACK_SIZE = 1 << 23


def stack_of(thread):
    """Where the thread's stack starts."""
    return 0x7F0000000000 + 2 * STACK_SIZE * thread.number


class Untimed:
    """A thread that never used a timer. `serial` orders such threads."""

    def __init__(self, process, serial, name=""):
        self.process, self.number, self.name, self.open = process, 1000 + serial, name, []


class _Block:
    def __init__(self):
        self.bytes = bytearray()
        self.tick = self.address = self.instruction = 0
        self.frames = []
        self.counters = defaultdict(int)

    def add(self, code, tick, fields):
        self.bytes += uint(code) + sint(tick - self.tick) + fields
        self.tick = tick

    def stack(self, frames):
        shared = 0
        while frames[shared:shared + 1] == self.frames[shared:shared + 1] != []:
            shared += 1
        self.frames = frames
        return uint(shared, len(frames) - shared, *(n for frame in frames[shared:] for n in frame))

    def counter_values(self, values):
        known = [(row, value) for row, value in enumerate(values) if value is not None]
        steps = [value - self.counters[row] for row, value in known]
        self.counters.update(known)
        return uint(sum(1 << row for row, _ in known)) + sint(*steps)

    def places(self, address, instruction):
        fields = sint(address - self.address, instruction - self.instruction)
        self.address, self.instruction = address, instruction
        return fields


class Planter:
    def __init__(self, job, hz=500):
        self.job, self.hz = job, hz
        self.facts = {"setting.sample": "on", "setting.sample-hz": hz}
        self.modules = [PROGRAM]
        self.sites = {}
        self.variables = []
        self.threads = {}
        self.records = defaultdict(list)  # for a rank and stream: (time, code, fields in a block)

    def _bias(self, row):
        return 0x550000000000 + row * MODULE_SIZE

    def _site(self, frame):
        """A frame's tuple may end with the path of another module."""
        inlined = frame if isinstance(frame, list) else [frame]
        inlined = [(each, "", 0) if isinstance(each, str) else each for each in inlined]
        module = inlined[0][3] if len(inlined[0]) > 3 else PROGRAM
        if module not in self.modules:
            self.modules.append(module)
        key = (module, tuple(each[:3] for each in inlined))
        address = self.sites.setdefault(key, 0x1000 + 16 * len(self.sites))
        return self.modules.index(module) + 1, address

    def _add(self, thread, at, code, fields):
        key = (thread.process.rank, thread.number + 1)
        self.threads[key] = thread
        self.records[key].append((at, code, fields))

    def sample(self, thread, at, stack, cpu=None, unseen=0, counters=()):
        """`counters` are the measured ones since the thread's start; None for one not read."""
        frames = [self._site(frame) for frame in stack]
        weights = (round(1e9 * (1 / self.hz if cpu is None else cpu)), round(1e9 * unseen))
        node = thread.open[-1][0] if thread.open else 0
        self._add(thread, at, 3, lambda block: uint(node, *weights) + block.stack(frames)
                  + block.counter_values(counters))

    def delay(self, thread, at, seconds, voluntary=0, forced=0):
        fields = uint(round(1e9 * seconds), voluntary, forced)
        self._add(thread, at, 64, lambda block: text(fields))

    def access(self, thread, at, address, kind=FAULT, level=UNKNOWN, cost=0, accesses=1,
               frame="main"):
        row, site = self._site(frame)
        in_module = 0 <= address - self._bias(0) < MODULE_SIZE
        self._add(thread, at, 4, lambda block: uint(kind, level, cost, accesses, in_module)
                  + block.places(address, self._bias(row - 1) + site - 1))

    def variable(self, name, size):
        """Returns its address."""
        address = FIRST_VARIABLE + sum(known for _, _, known in self.variables)
        self.variables.append((name, address, size))
        return self._bias(0) + address

    def allocate(self, rank, at, address, size, stack, is_mapping=False):
        frames = [self._site(frame) for frame in stack]
        self.records[rank, 0].append(
            (at, 5, lambda block: uint(is_mapping, address, size) + block.stack(frames)))

    def free(self, rank, at, address):
        self.records[rank, 0].append((at, 6, lambda block: uint(address)))

    def lose(self, rank, what, count):
        self.records[rank, 0].append((0, 7, lambda block: uint(what, count)))

    def _identity(self, path):
        return text(path, b"planted") + uint(0, 0)

    def _block(self, key, clock, records):
        block, thread = _Block(), self.threads.get(key)
        start = clock.tick(0)
        if thread:
            number = 0 if isinstance(thread, Untimed) else thread.number + 1
            block.add(0, start, uint(thread.number, number) + text(thread.name)
                      + uint(stack_of(thread), STACK_SIZE))
        for row, path in enumerate(self.modules):
            block.add(2, start, uint(self._bias(row), self._bias(row), MODULE_SIZE)
                      + self._identity(path))
        for at, code, fields in records:
            block.add(code, clock.tick(at), fields(block))
        return bytes(block.bytes)

    def blocks(self, records_in_a_block=200):
        """Yields the rank, stream, sequence, ticks and payload of each."""
        for key, records in self.records.items():
            clock = self.job.processes[key[0]].clock
            records.sort(key=lambda record: record[0])
            for sequence, first in enumerate(range(0, len(records), records_in_a_block)):
                held = records[first:first + records_in_a_block]
                ticks = (clock.tick(held[0][0]), clock.tick(held[-1][0]))
                yield (*key, sequence, ticks, self._block(key, clock, held))

    def _symbols(self, module):
        rows = [uint(address) + text("") + uint(4) + text("") + uint(len(frames))
                + b"".join(text(function, file) + uint(line) for function, file, line in frames)
                for (path, frames), address in self.sites.items() if path == module]
        rows += [uint(address) + text(f"variable {size}") + uint(2) + text("") + uint(1)
                 + text(name, "") + uint(0)
                 for name, address, size in self.variables if module == PROGRAM]
        return chunk(3, self._identity(module) + b"".join(rows))

    def write(self, where, records_in_a_block=200, **options):
        """Writes the job too, with these options of Job.write(). Returns the run's folder."""
        folder = self.job.write(where, **self.facts, **options)
        (folder / "host-node0.2.pmpi").write_bytes(b"".join(
            chunk(18, payload, rank, sequence, thread=stream, ticks=ticks)
            for rank, stream, sequence, ticks, payload in self.blocks(records_in_a_block)))
        (folder / "symbols.pmpi").write_bytes(b"".join(map(self._symbols, self.modules)))
        return folder
