"""One planted run that has something for every report."""
from support.planted import ESTIMATED, NANOSECONDS, Flow, Mpi, Rank, Timer, root

PROGRAM = ("/nowhere/app", 1, 1)
LIBRARY = ("/nowhere/libhalo.so", 1, 1)
COUNTERS = {"PAPI_TOT_INS": ESTIMATED, "PAPI_TOT_CYC": 0, "cpu_time": NANOSECONDS}

# The arguments for each kind of table that pprof makes.
REPORTS = [words.split() for words in (
    "", "-a", "flat", "callpath", "callpath --invert", "summary", "nodes", "nodes --by host", "mpi",
    "mpi --sites --total", "comm", "comm --by host", "comm --by size", "comm --by tag",
    "comm --by comm", "io", "efficiency", "info", "pack")]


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
