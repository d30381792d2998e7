"""Random jobs that could have happened, and what a plain reading of the definitions finds in them.

Times are whole nanoseconds, and close together so that many coincide.
"""
import random
from collections import Counter
from dataclasses import dataclass, field

from support.planted_trace import ALL_TO_ALL, ALL_TO_ONE, BARRIER, ONE_TO_ALL, Communicator, Job

ROUTINES = {BARRIER: "Barrier", ALL_TO_ALL: "Allreduce", ONE_TO_ALL: "Bcast", ALL_TO_ONE: "Reduce"}
PRECEDENCE = ["late_sender", "barrier", "n_to_n", "late_root", "early_root"]


@dataclass(eq=False)
class Call:
    rank: int
    path: str
    enter: int
    exit: int


@dataclass(eq=False)
class Share:
    """One rank's part in a message or a collective."""
    rank: int
    begin: Call = None
    end: Call = None
    probe: Call = None
    request: int = 0


@dataclass
class Message:
    send: Share
    receive: Share
    tag: int
    size: int
    ordinal: int


@dataclass
class Collective:
    shape: int
    root: int
    comm: Communicator
    members: list = field(default_factory=list)


class Simulation:
    def __init__(self, seed, steps=120, clocks=None, scale=1):
        self.random = random.Random(seed)
        self.size = self.random.randint(2, 5)
        self.scale = scale
        self.job = Job(self.size)
        for process in self.job.processes if clocks else ():
            process.clock = clocks(self.random, process.rank)
        self.now = [0] * self.size
        self.calls, self.messages, self.collectives = [], [], []
        self.pending = [[] for _ in range(self.size)]  # (share, when it is ready, how to plant it)
        self.ordinals = Counter()
        self.pair = Communicator(7, 2)
        self.starts = [self.call(rank, "Init", self.arrive(rank)).exit for rank in range(self.size)]
        actions = [self.blocking, self.blocking, self.nonblocking, self.nonblocking, self.exchange,
                   self.collective, self.complete, self.complete]
        for _ in range(steps):
            self.random.choice(actions)()
        for rank in range(self.size):
            self.complete(rank, everything=True)
        self.ends = [self.call(rank, "Finalize", self.arrive(rank)).enter
                     for rank in range(self.size)]

    def arrive(self, rank):
        return self.now[rank] + self.scale * self.random.choice([0, 1, 2, 5, 30])

    def call(self, rank, routine, enter, not_before=0, plant=lambda thread: None):
        leave = max(enter, not_before) + self.scale * self.random.randint(1, 3)
        thread = self.job.threads[rank]
        timer = None if routine in ("Init", "Finalize") else self.random.choice([None, "a", "b"])
        if timer:
            thread.enter(timer, enter / 1e9)
        with thread.call(f"MPI_{routine}", enter / 1e9, leave / 1e9):
            plant(thread)
        if timer:
            thread.leave(leave / 1e9)
        self.now[rank] = leave
        names = [".application", timer, f"MPI_{routine}"]
        self.calls.append(Call(rank, " => ".join(filter(None, names)), enter, leave))
        return self.calls[-1]

    def new_message(self, source=None, target=None):
        if source is None:
            source, target = self.random.sample(range(self.size), 2)
        tag = self.random.randint(0, 1)
        self.ordinals[source, target, tag] += 1
        self.messages.append(Message(Share(source), Share(target), tag, self.random.randint(0, 999),
                                     self.ordinals[source, target, tag] - 1))
        return self.messages[-1]

    @staticmethod
    def plant_send(thread, message, nonblocking=False):
        message.send.request = thread.send(message.receive.rank, message.size, message.tag,
                                           nonblocking=nonblocking, ordinal=message.ordinal)

    @staticmethod
    def plant_receive(thread, message):
        thread.receive(message.send.rank, message.size, message.tag,
                       request=message.receive.request, ordinal=message.ordinal)

    def blocking(self):
        message = self.new_message()
        send, receive = message.send, message.receive
        sent = self.arrive(send.rank)
        if self.random.random() < 0.3:
            receive.probe = self.call(receive.rank, "Probe", self.arrive(receive.rank), sent)
        posted = self.arrive(receive.rank)
        send.begin = send.end = self.call(send.rank, "Send", sent, self.random.choice([0, posted]),
                                          lambda thread: self.plant_send(thread, message))
        receive.begin = receive.end = self.call(receive.rank, "Recv", posted, sent,
                                                lambda thread: self.plant_receive(thread, message))

    def nonblocking(self):
        message = self.new_message()
        send, receive = message.send, message.receive
        send.begin = self.call(send.rank, "Isend", self.arrive(send.rank), 0,
                               lambda thread: self.plant_send(thread, message, True))
        receive.begin = self.call(receive.rank, "Irecv", self.arrive(receive.rank), 0,
                                  lambda thread: setattr(receive, "request", thread.post()))
        self.pending[send.rank].append((send, self.random.choice([0, receive.begin.enter]),
                                        lambda thread: thread.complete(send.request)))
        self.pending[receive.rank].append((receive, send.begin.enter,
                                           lambda thread: self.plant_receive(thread, message)))

    def exchange(self):
        ranks = self.random.sample(range(self.size), 2)
        there, back = self.new_message(*ranks), self.new_message(*ranks[::-1])
        entries = [self.arrive(rank) for rank in ranks]
        for rank, enter, out, into in zip(ranks, entries, (there, back), (back, there)):
            call = self.call(rank, "Sendrecv", enter, max(entries), lambda thread: (
                self.plant_send(thread, out), self.plant_receive(thread, into)))
            out.send.begin = out.send.end = into.receive.begin = into.receive.end = call

    def collective(self):
        comm = self.random.choice([self.job.world, self.pair])
        shape = self.random.choice(list(ROUTINES))
        root = self.random.randrange(comm.size) if shape in (ONE_TO_ALL, ALL_TO_ONE) else -1
        nonblocking = self.random.random() < 0.3
        entries = [self.arrive(rank) for rank in range(comm.size)]
        self.collectives.append(Collective(shape, root, comm))
        for rank, enter in enumerate(entries):
            ready = (entries[root] if shape == ONE_TO_ALL
                     else 0 if shape == ALL_TO_ONE and rank != root else max(entries))
            share = Share(rank)
            self.collectives[-1].members.append(share)
            share.begin = share.end = self.call(
                rank, "I" + ROUTINES[shape].lower() if nonblocking else ROUTINES[shape], enter,
                0 if nonblocking else ready,
                lambda thread: setattr(share, "request",
                                       thread.collective(shape, root, 8, 8, comm, nonblocking)))
            if nonblocking:
                self.pending[rank].append(
                    (share, ready, lambda thread, share=share: thread.complete(share.request)))

    def complete(self, rank=None, everything=False):
        rank = self.random.randrange(self.size) if rank is None else rank
        pending = self.pending[rank]
        self.random.shuffle(pending)
        done = [pending.pop() for _ in range(len(pending) if everything
                                             else self.random.randint(0, len(pending)))]
        call = self.call(rank, self.random.choice(["Waitall", "Waitsome", "Testall"]),
                         self.arrive(rank), max((ready for _, ready, _ in done), default=0),
                         lambda thread: [plant(thread) for _, _, plant in done])
        for share, _, _ in done:
            share.end = call

    def write(self, folder):
        return self.job.write(folder, frame_size=self.random.choice([32, 256]))

    def latecomers(self):
        """Yields a call, a pattern, and the call that it needed."""
        for message in self.messages:
            send, receive = message.send, message.receive
            yield receive.end, "late_sender", send.begin
            if receive.probe:
                yield receive.probe, "late_sender", send.begin
            if receive.begin.enter <= send.end.exit:
                yield send.end, "late_receiver", receive.begin
        for operation in self.collectives:
            for member in operation.members:
                for other in operation.members:
                    if operation.shape == BARRIER:
                        yield member.end, "barrier", other.begin
                    elif operation.shape == ALL_TO_ALL:
                        yield member.end, "n_to_n", other.begin
                    elif operation.shape == ONE_TO_ALL and other.rank == operation.root:
                        yield member.end, "late_root", other.begin
                    elif operation.shape == ALL_TO_ONE and member.rank == operation.root:
                        yield member.end, "early_root", other.begin

    def waits(self):
        """Yields a call, a pattern, the cause, and the wait's start and end."""
        needs = {call: [] for call in self.calls}
        for call, pattern, needed in self.latecomers():
            needs[call].append((pattern, needed))
        for call in (call for call in self.calls if "MPI_Test" not in call.path):
            start = call.enter
            for patterns in (PRECEDENCE, ["late_receiver"]):
                late = [(-needed.enter, patterns.index(pattern), needed.rank)
                        for pattern, needed in needs[call] if pattern in patterns]
                if late and -min(late)[0] > start:
                    negated, pattern, cause = min(late)
                    yield call, patterns[pattern], cause, start, -negated
                    start = -negated

    def waiting(self, start=0, end=10**18):
        sums = Counter()
        for call, pattern, cause, since, until in self.waits():
            inside = min(until, end) - max(since, start)
            sums[call.rank, pattern, call.path, cause] += max(inside, 0)
        return +sums

    def critical_times(self):
        """Walks back a nanosecond at a time."""
        causes = {(call.rank, until): cause for call, _, cause, _, until in self.waits()}
        paths = {(call.rank, time): call.path
                 for call in self.calls for time in range(call.enter, call.exit)}
        time = max(self.ends)
        rank = self.ends.index(time)
        times = Counter()
        while time > self.starts[rank]:
            if (rank, time) in causes:
                rank = causes.pop((rank, time))
            else:
                time -= 1
                times[rank, paths.get((rank, time), ".application")] += 1
        return times


def ns(seconds):
    return round(seconds * 1e9)
