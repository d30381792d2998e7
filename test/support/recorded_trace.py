"""A second reader of traces, written from docs/format-trace.md and sharing nothing with pprof."""
import struct
from collections import Counter, defaultdict
from types import SimpleNamespace

import pytest

from support.reader import Values, read_run

TRACE = 16
MESSAGE = "peer:int tag communicator bytes ordinal request"
OPERATIONS = [
    ("frame", "tick position"), ("position", "position"), ("call", ""), ("text", "text:text"),
    ("send", MESSAGE), ("post", "request"), ("receive", MESSAGE), ("complete", "request cancelled"),
    ("collective", "shape communicator root:int sent received ordinal request"),
    ("file", "text action offset bytes request"), ("one_sided", "peer:int sent received request"),
    ("value", "text per_path bits"), ("counters", "count"), ("count", "counter amount:int"),
    ("thread", "action identity"), ("flush", "ticks"), ("mark", "text")]


def traced_parent(thread, node):
    parent = node.parent
    while parent and parent.index in thread.untraced:
        parent = parent.parent
    return parent


def read_operation(values, frame):
    kind, fields = OPERATIONS[values.uint()]
    event = values.record(fields)
    event.kind = kind
    if kind == "frame":
        vars(frame).update(tick=event.tick, texts=[], request=0, counters=Counter())
    elif kind == "text":
        frame.texts.append(event.text)
    elif hasattr(event, "text"):
        event.text = frame.texts[event.text]
    elif kind == "counters":
        frame.counters.update({counter: values.int() for counter in range(event.count)})
        event.values = dict(frame.counters)
    if getattr(event, "request", 0):
        step = event.request - 1
        frame.request = event.request = frame.request + (~(step // 2) if step % 2 else step // 2)
    if kind == "receive":
        event.ordinal, event.flags = divmod(event.ordinal, 4)
    if kind == "value":
        [event.value] = struct.unpack("<d", struct.pack("<Q", event.bits))
    return event


def read_block(payload, thread, position, follows):
    """Yields events, each with its `tick`, and its `node` and the position `after` it."""
    values, frame = Values(payload), SimpleNamespace(tick=0)
    while values.at < len(payload):
        ticks, kind = divmod(values.uint(), 4)
        frame.tick += ticks
        node = position
        if kind == 3:
            event = read_operation(values, frame)
        else:
            event = SimpleNamespace(kind=["leave", "enter", "reenter"][kind])
        if kind == 0:
            position = traced_parent(thread, position)
        elif kind < 3:
            node = thread.nodes[values.uint()]
            assert traced_parent(thread, node) is position and node.index not in thread.untraced
            position = node
        elif event.kind in ("frame", "position"):
            position = thread.nodes[event.position - 1] if event.position else None
            assert event.kind == "position" or position is node or not follows
        follows = True
        vars(event).update(tick=frame.tick, node=node, after=position)
        yield event


def read_trace(folder):
    """The run, in which every thread has `trace`, a list of its events."""
    run = read_run(folder)
    blocks = {(chunk.rank, chunk.thread, chunk.sequence): chunk.payload
              for chunk in sorted(run.chunks, key=lambda chunk: chunk.last_tick)
              if chunk.kind == TRACE}
    for process in run.ranks.values():
        for thread in process.threads.values():
            thread.trace = []
            for index, node in enumerate(thread.nodes):
                node.index = index
    for rank, number, sequence in sorted(blocks):
        thread = run.ranks[rank].threads[number]
        thread.trace += list(read_block(blocks[rank, number, sequence], thread,
                                        thread.trace[-1].after if thread.trace else None,
                                        (rank, number, sequence - 1) in blocks))
    return run


def events_of(run, *kinds, rank=None):
    return [event for number, process in run.ranks.items() if rank in (None, number)
            for thread in process.threads.values() for event in thread.trace if event.kind in kinds]


def names_in(run, rank=None):
    return Counter(event.node.name for event in events_of(run, "enter", rank=rank))


def paired_messages(run):
    """Each send with its receive. Every one must have its partner."""
    ends = {"send": defaultdict(list), "receive": defaultdict(list)}
    for rank, process in run.ranks.items():
        for event in events_of(run, *ends, rank=rank):
            route = (rank, event.peer) if event.kind == "send" else (event.peer, rank)
            identity = process.communicators[event.communicator - 1].identity
            event.route = route
            ends[event.kind][route, event.tag, identity].append(event)
    assert {key: len(sends) for key, sends in ends["send"].items()} == \
        {key: len(receives) for key, receives in ends["receive"].items()}
    pairs = []
    for channel, receives in ends["receive"].items():
        uncertain = sorted((event for event in receives if event.flags & 2),
                           key=lambda event: event.request)
        for event, ordinal in zip(uncertain, sorted(event.ordinal for event in uncertain)):
            event.ordinal = ordinal
        sends = {event.ordinal: event for event in ends["send"][channel]}
        pairs += [(sends.pop(event.ordinal), event) for event in receives]
    return pairs


def assert_thread_agrees(process, thread):
    calls, ticks, counters, last = Counter(), Counter(), Counter(), {}
    for event, later in zip(thread.trace, thread.trace[1:] + [None]):
        if event.kind in ("enter", "call"):
            calls[event.node.index] += 1
        if event.after:
            end = later.tick if later else int(
                process.attributes.get("trace.off_since", process.last_tick))
            assert end >= event.tick
            ticks[event.after.index] += end - event.tick
        if event.kind == "counters":
            for counter, value in event.values.items():
                if event.node:
                    counters[event.node.index, counter] += value - last.get(counter, 0)
            last = event.values
    slack = process.ticks_per_second * 0.002
    for node in thread.nodes:
        assert node.index == 0 or calls[node.index] == node.calls, node.name
        assert ticks[node.index] == pytest.approx(node.exclusive, abs=slack), node.name
        for counter in last:
            assert counters[node.index, counter] == node.counters[counter], node.name


def assert_trace_agrees(folder):
    """The profile that follows from the trace is the run's own, and every request ends once."""
    run = read_trace(folder)
    for rank, process in run.ranks.items():
        for thread in process.threads.values():
            assert_thread_agrees(process, thread)
        sent, received, open_requests = 0, 0, Counter()
        for event in events_of(run, *dict(OPERATIONS), rank=rank):
            moved = getattr(event, "bytes", 0)
            is_read = event.kind == "receive" or event.kind == "file" and event.action == 1
            sent += getattr(event, "sent", 0 if is_read else moved)
            received += getattr(event, "received", moved if is_read else 0)
            if getattr(event, "request", 0) and (event.kind != "receive" or event.flags & 1):
                open_requests[event.request] += -1 if event.kind in ("receive", "complete") else 1
        assert not any(open_requests.values())
        calls = [node for thread in process.threads.values() for node in thread.nodes
                 if hasattr(node, "sent")]
        assert (sent, received) == (sum(node.sent for node in calls),
                                    sum(node.received for node in calls))
    for send, receive in paired_messages(run):
        assert send.bytes == receive.bytes
    return run
