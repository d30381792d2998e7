"""Compares a run with what its program said to expect; see test/mpi/expect.h."""
from collections import Counter

from support.commands import table
from support.reader import read_run


def stated(folder, kind):
    return [line.split()[1:] for path in folder.glob("stated.*")
            for line in path.read_text().splitlines() if line.split()[0] == kind]


def assert_bytes_as_stated(folder):
    expected, found = Counter(), Counter()
    for rank, name, sent, received in stated(folder, "bytes"):
        expected.update({(int(rank), name, "sent"): int(sent),
                         (int(rank), name, "received"): int(received)})
    for row in table("mpi", folder):
        found.update({(row["rank"], row["name"], "sent"): row["bytes_sent"],
                      (row["rank"], row["name"], "received"): row["bytes_recv"]})
    assert dict(+found) == dict(+expected)


def assert_messages_as_stated(folder):
    expected, found, pairs = Counter(), Counter(), Counter()
    for source, dest, tag, size in (map(int, words) for words in stated(folder, "message")):
        expected.update({(source, dest, tag, "messages"): 1, (source, dest, tag, "bytes"): size})
        pairs.update({(source, dest, "messages"): 1, (source, dest, "bytes"): size})
    for rank, process in read_run(folder).ranks.items():
        for flow in process.threads[0].flows:
            found.update({(rank, flow.dst, flow.tag, "messages"): flow.messages,
                          (rank, flow.dst, flow.tag, "bytes"): flow.bytes})
    assert dict(found) == dict(expected)
    assert {(row["src"], row["dst"], column): row[column] for row in table("comm", folder)
            for column in ("messages", "bytes")} == dict(pairs)


def assert_sent_equals_received(folder):
    """For point-to-point routines, in a program with no persistent collective."""
    rows = [row for row in table("mpi", folder)
            if any(word in row["name"].lower() for word in ("send", "recv", "start"))]
    assert sum(row["bytes_sent"] for row in rows) == sum(row["bytes_recv"] for row in rows) \
        == sum(row["bytes"] for row in table("comm", folder))
