"""Sound inputs for otf2_relay.c, laid out as struct relay and struct event are."""
import struct

JOB, REGION, COMMUNICATOR, THREAD, EVENT, ALIVE, BEGUN, DONE = range(8)
THREAD_END, MESSAGE, FACT, END = range(8, 12)
ENTER, LEAVE, CALL, SEND, POST, RECEIVE, COMPLETE, COLLECTIVE, FILE = range(9)
EVENT_SIZE = 56


def _relay(kind, body=b"", *texts):
    text = b"".join(word.encode() + b"\0" for word in texts)
    return struct.pack("=II", kind, len(text)) + body.ljust(EVENT_SIZE, b"\0") + text


def _numbers(kind, numbers, *texts):
    return _relay(kind, struct.pack(f"={len(numbers)}Q", *numbers), *texts)


def _event(time, kind, node=0, request=0, rest=b"", relay=EVENT):
    return _relay(relay, struct.pack("=qIBBBxQ", time, node, kind, 0, 0, request) + rest, "text")


def _thread(rank, number, place, problem):
    envelope = struct.pack("=iiI4xQQ", 1 - rank, 7, 0, 100, 0)
    return b"".join([
        _numbers(THREAD, [rank, number, place], "host", "name"),
        _event(1, ENTER), _event(2, ENTER, 1), _event(2, SEND, 0, 5, envelope),
        _event(3, POST, 0, 6),
        _event(3, COLLECTIVE, 0, 8, relay=BEGUN), _event(4, RECEIVE, 0, 6, envelope),
        _event(4, COMPLETE, 0, 5), _event(5, COLLECTIVE, 0, 8, relay=DONE),
        *(_event(6, kind, rest=struct.pack("=qq", 1, 2)) for kind in range(FILE, 16)),
        _event(7, LEAVE, 1), _event(8, LEAVE), _event(9, ENTER, relay=ALIVE),
        _relay(THREAD_END, b"", problem)])


def seeds():
    for is_ours in (0, 1):
        yield b"".join([
            _numbers(JOB, [2, is_ours]), _relay(REGION, b"", "main", "USER"),
            _relay(REGION, b"", "MPI_Wait", "MPI"), _numbers(COMMUNICATOR, [2, 0, 0], "world"),
            _relay(FACT, b"", "program", "app"), _numbers(MESSAGE, [4], "a note"),
            _thread(0, 0, 0, ""), _thread(0, 1, 1, "is cut"), _thread(1, 0, 2, ""), _relay(END)])
