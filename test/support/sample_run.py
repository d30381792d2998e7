"""Planted runs that have something for every report."""
from support.planted import ESTIMATED, NANOSECONDS, Event, Flow, Mpi, Rank, Timer, root

PROGRAM = ("/nowhere/app", 1, 1)
LIBRARY = ("/nowhere/libhalo.so", 1, 1)
COUNTERS = {"PAPI_TOT_INS": ESTIMATED, "PAPI_TOT_CYC": 0, "cpu_time": NANOSECONDS}

# The arguments for each kind of table that pprof makes.
REPORTS = [words.split() for words in (
    "", "-a", "flat", "callpath", "callpath --invert", "summary", "nodes", "nodes --by host", "mpi",
    "mpi --sites --total", "comm", "comm --by host", "comm --by size", "comm --by tag",
    "comm --by comm", "io", "efficiency", "info", "pack", "groups", "groups --by thread", "phases",
    "phases --total", "events", "events --by rank", "flat --by rank --names short --group -MPI",
    "callpath --by rank --names merged")]


def sample_rank(number, size=4):
    """Ten seconds, of which rank r computes for 2 + r % 4 and waits for the rest of 8."""
    work = 2 + number % 4

    def counts(seconds):
        return (int(seconds * 3000), int(seconds * 2000), int(seconds * 1e9))

    def send(seconds, address):
        return Mpi("MPI_Send", seconds, calls=10, sent=10240, counts=counts(seconds),
                   frames=((LIBRARY, address), (PROGRAM, 0x40)),
                   durations=[seconds / 10] * 10)

    tree = root(
        10,
        Mpi("MPI_Init", 1, counts=counts(1), frames=((PROGRAM, 0x10),), durations=[1]),
        Timer("step", 8, calls=10, counts=counts(0), children=[
            Timer("compute", work, calls=10, counts=counts(work)),
            send(0.25, 0x100),
            send(0.75, 0x200),
            Mpi("MPI_Allreduce", 7 - work, calls=10, sent=80, received=80, counts=counts(7 - work),
                frames=((PROGRAM, 0x80),), durations=[(7 - work) / 10] * 10)]),
        counts=counts(1))
    return Rank(
        tree, host=f"node{number // 2}", span=8, span_mpi=8 - work, timer_cost=25e-9,
        counters=COUNTERS, attributes={"cpus": str(number), "numa_nodes": "0", "clock": "tsc"},
        communicators=[(1, "MPI_COMM_WORLD", "", size, 0)],
        flows=[Flow((number + 1) % size, 10, 1536, tag=7, communicator=0),
               Flow((number - 1) % size, 10, 512, tag=8, communicator=0)],
        io=[("out.dat", "MPI_File_write_all", 2, 0.5, 1 << 20)])


def sample_ranks(size=4):
    return [sample_rank(number, size) for number in range(size)]


def hybrid_rank(number, size=4):
    """The sample rank with a worker thread, a phase, events, metadata and C++ names."""
    def timer(name, seconds, *children, **fields):
        return Timer(name, seconds, list(children), counts=(0, 0, 0), **fields)

    def output(calls):
        barrier = timer("omp barrier", 0.125, group="OPENMP|WAIT", site=(PROGRAM, 0x310))
        area = timer("double Ring<T>::area() const [with T = int]", 0.125,
                     timer("_ZTS4Ring::draw", 0.0625), events=[Event("cells", [1, 3], True)])
        region = timer("omp parallel", 0.5, area, barrier, group="OPENMP", site=(PROGRAM, 0x300))
        return timer("output [1]", 0.5, region, group="PHASE", calls=calls)

    rank = sample_rank(number, size)
    rank.tree.children.append(output(calls=1))
    rank.tree.events = [Event("residual", [0.5, -1.25e-7, number])]
    rank.other_threads = [root(1, output(calls=0))]
    rank.thread_names = {0: "app", 1: "worker"}
    rank.attributes["metadata.mesh"] = "fine"
    return rank


def hybrid_ranks(size=4):
    return [hybrid_rank(number, size) for number in range(size)]
