"""A second reader of runs, written from docs/format.md and sharing nothing with pprof."""
import struct
from pathlib import Path
from types import SimpleNamespace

import xxhash

HEADER = struct.Struct("<8sHHHHIIIIQQQQ")
RUN, PROFILE, FILLER = 1, 2, 5


class Values:
    def __init__(self, data):
        self.data, self.at = data, 0

    def uint(self):
        value = shift = 0
        while True:
            byte = self.data[self.at]
            self.at += 1
            value |= (byte & 127) << shift
            shift += 7
            if byte < 128:
                return value

    def int(self):
        folded = self.uint()
        return -(folded + 1) // 2 if folded % 2 else folded // 2

    def bytes(self):
        size = self.uint()
        self.at += size
        assert self.at <= len(self.data)
        return self.data[self.at - size:self.at]

    def text(self):
        return self.bytes().decode(errors="surrogateescape")

    def record(self, fields):
        """Reads fields written as `name` for a uint, or `name:type`."""
        return SimpleNamespace(**{name: getattr(self, kind or "uint")() for name, _, kind in
                                  (field.partition(":") for field in fields.split())})

    def rows(self, read):
        found = []
        while self.at < len(self.data):
            found.append(read())
        return found

    def records(self, fields):
        return self.rows(lambda: self.record(fields))

    def pairs(self):
        return dict(self.rows(lambda: (self.text(), self.text())))


def chunks(path):
    """Insists on a perfect file."""
    data, at = path.read_bytes(), 0
    while at < len(data):
        if data[at:at + 8] == bytes(8):
            at += 8
            continue
        (magic, version, kind, encoding, _, rank, thread, sequence, size, _, last_tick,
         checksum, header_checksum) = HEADER.unpack_from(data, at)
        assert (magic, version) == (b"\x89PROFMPI", 1)
        assert header_checksum == xxhash.xxh64_intdigest(data[at:at + 56])
        payload = data[at + 64:at + 64 + size]
        assert kind == FILLER or checksum == xxhash.xxh64_intdigest(payload)
        yield SimpleNamespace(kind=kind, rank=rank, sequence=sequence, encoding=encoding,
                              thread=thread, last_tick=last_tick, payload=payload, offset=at)
        at += 64 + (size + 7) // 8 * 8


def read_tree(values, process):
    thread = values.record("number name:text open count")
    thread.nodes, thread.flows, thread.untraced = [], [], set()
    for index in range(thread.count):
        node = values.record("distance name calls ticks")
        node.parent = thread.nodes[index - node.distance] if index else None
        node.name = process.names[node.name].text
        node.exclusive = node.ticks
        if node.parent:
            node.parent.exclusive -= node.ticks
        thread.nodes.append(node)
    process.threads[thread.number] = thread


def read_mpi_call(values, thread):
    node = thread.nodes[values.uint()]
    node.frames = [values.record("module address") for _ in range(values.uint())]
    vars(node).update(vars(values.record("sent received shortest longest")))
    node.histogram = {values.uint(): values.uint() for _ in range(values.uint())}


def read_profile(payload):
    tables = {3: ("names", "text:text group:text"),
              4: ("modules", "path:text build_id:bytes size modified"),
              5: ("counters", "name:text flags"),
              10: ("communicators", "identity name:text creator:text size remote_size"),
              11: ("io", "file:text routine calls ticks bytes"),
              12: ("notes", "text:text"),
              15: ("functions", "name:text state file:text line library:text reason:text")}
    process = SimpleNamespace(threads={}, **{name: [] for name, _ in tables.values()})
    for section in Values(payload).records("kind content:bytes"):
        values = Values(section.content)
        if section.kind == 1:
            vars(process).update(vars(values.record(
                "host:text pid ranks status code:int started ticks_per_second wall paused span "
                "span_mpi timer_cost_ps")))
            if values.at < len(values.data):
                vars(process).update(vars(values.record("checkpoint_s machine birth")))
        elif section.kind == 2:
            process.attributes = values.pairs()
        elif section.kind in tables:
            name, fields = tables[section.kind]
            setattr(process, name, values.records(fields))
        elif section.kind == 6:
            read_tree(values, process)
        else:
            thread = process.threads[values.uint()]
            if section.kind == 7:
                for node in thread.nodes:
                    node.counters = [values.int() for _ in process.counters]
            elif section.kind == 8:
                values.rows(lambda: read_mpi_call(values, thread))
            elif section.kind == 13:
                thread.events = values.records("name:text node count min max mean squares")
            elif section.kind == 24:
                thread.untraced = set(values.rows(values.uint))
            elif section.kind == 14:
                thread.sites = values.records("node module address")
            else:
                thread.flows = values.records(
                    "dst:int tag:int communicator messages bytes shortest longest")
        assert values.at == len(values.data)
    return process


def read_run(folder):
    """A run's keys, and its processes by rank. `folder` may also hold a single run."""
    [folder] = list(Path(folder).glob("*.prof")) or [Path(folder)]
    found = sorted((chunk for path in folder.glob("*.pmpi") for chunk in chunks(path)),
                   key=lambda chunk: chunk.sequence)
    [keys] = [Values(chunk.payload).pairs() for chunk in found if chunk.kind == RUN]
    latest = {chunk.rank: chunk for chunk in found if chunk.kind == PROFILE}
    ranks = {rank: read_profile(latest[rank].payload) for rank in sorted(latest)}
    for rank, process in ranks.items():
        process.last_tick = latest[rank].last_tick
    return SimpleNamespace(folder=folder, keys=keys, ranks=ranks, chunks=found)


def path_of(node):
    names = []
    while node:
        names.append(node.name)
        node = node.parent
    return " => ".join(reversed(names))
