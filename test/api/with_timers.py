import prof
from mpi4py import MPI


@prof.timed
def exchange():
    MPI.COMM_WORLD.Barrier()
    prof.event("load", 2.5)


for _ in range(3):
    try:
        with prof.timer("größe"):
            exchange()
            raise KeyError
    except KeyError:
        pass
assert prof.query("exchange").calls == 3
