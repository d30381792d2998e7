"""Short ways to plant the runs that these tests compare."""
import itertools

from support.heap_streams import EXIT, RARE, Stream, record, write_heap_run
from support.planted import Mpi, Rank, Timer, root, write_run

_serial = itertools.count(1)


def rank_of(times, **fields):
    """A rank that does nothing but run these timers, one after the other."""
    timers = [(Mpi if name.startswith("MPI_") else Timer)(name, seconds)
              for name, seconds in times.items()]
    return Rank(root(sum(times.values()), *timers), **fields)


def facts_of(params, facts):
    serial = next(_serial)
    return {"name": f"app.{serial}.prof", "started_ns": (1767268800 + serial) * 10**9,
            **{f"param.{key}": value for key, value in (params or {}).items()}, **facts}


def plant(where, times, ranks=1, params=None, **facts):
    """`times` are those of every rank, or a list of ranks. Each run starts after the last."""
    members = times if isinstance(times, list) else [rank_of(times)] * ranks
    return write_run(where, members, **facts_of(params, facts))


def plant_heap(where, sizes_of_ranks, params=None):
    """Each rank holds, for each site, that many bytes. A site is an address outside any module."""
    streams = []
    for sizes in sizes_of_ranks:
        stream = Stream()
        for ticket, (address, size) in enumerate(sizes.items()):
            stream.site(ticket + 1, [address])
            stream.event(ticket, ticket, stream.allocation(ticket + 1, size))
        stream.event(len(sizes), stream.units, record(RARE, EXIT))
        streams.append([stream])
    return write_heap_run(where, streams, **facts_of(params, {}))
