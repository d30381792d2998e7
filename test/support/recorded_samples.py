"""A second reader of samples, written from docs/format-samples.md alone."""
from collections import Counter
from types import SimpleNamespace

from support.heap_streams import decompress
from support.reader import Values

SAMPLES = 18
DELAY = 64
RECORDS = [
    ("thread", "serial number name:text stack stack_size"), ("end", ""),
    ("module", "bias start size path:text build_id:bytes file_size modified"),
    ("clock", "node cpu unseen"),
    ("access", "access level cost accesses in_module address:int instruction:int"),
    ("block", "is_mapping address size"), ("free", "address"), ("loss", "what count")]


def read_block(payload):
    values = Values(payload)
    state = SimpleNamespace(tick=0, thread=None, modules=[None], stack=[], counters=Counter(),
                            address=0, instruction=0)
    while values.at < len(payload):
        code = values.uint()
        kind, fields = RECORDS[code] if code < DELAY else ("skipped", "content:bytes")
        state.tick += values.int()
        record = values.record(fields)
        if code == DELAY:
            kind, record = "delay", Values(record.content).record("nanoseconds voluntary forced")
        elif kind == "thread":
            state.thread = record
        elif kind == "module":
            state.modules.append(record.path)
        elif kind == "access":
            record.address = state.address = state.address + record.address
            record.instruction = state.instruction = state.instruction + record.instruction
        if kind in ("clock", "block"):
            kept = state.stack[:values.uint()]
            record.stack = state.stack = kept + [(state.modules[values.uint()], values.uint())
                                                 for _ in range(values.uint())]
        if kind == "clock":
            mask = values.uint()
            rows = [row for row in range(32) if mask >> row & 1]
            state.counters.update({row: values.int() for row in rows})
            record.counters = {row: state.counters[row] for row in rows}
        vars(record).update(kind=kind, tick=state.tick, thread=state.thread)
        yield record


def sample_records(run, kind, rank=0):
    """Of a run that read_run() or read_trace() gave."""
    blocks = {(chunk.thread, chunk.sequence): chunk
              for chunk in sorted(run.chunks, key=lambda chunk: chunk.last_tick)
              if chunk.kind == SAMPLES and chunk.rank == rank}
    return [record for _, chunk in sorted(blocks.items())
            for record in read_block(decompress(chunk.payload) if chunk.encoding else chunk.payload)
            if record.kind == kind]
