"""Objects and buffers through mpi4py."""
from mpi4py import MPI

world = MPI.COMM_WORLD
peer = 1 - world.rank
for _ in range(10):
    world.Sendrecv(bytearray(100), peer, recvbuf=bytearray(500), source=peer)
request = world.isend({"from": world.rank}, peer)
assert world.recv(source=peer) == {"from": peer}
request.wait()
total = world.allreduce(world.rank + 1)
if world.rank == 0:
    print(total)
