"""Passes arrays round a ring, sums them, and writes them to one file. Rank 0 prints the results."""
import array

from mpi4py import MPI

world = MPI.COMM_WORLD
rank, size = world.rank, world.size
sent, got = array.array("d", [rank + 1] * 100), array.array("d", [0] * 400)
for step in range(5):
    receiving = world.Irecv(got, source=(rank - 1) % size)
    world.Send(sent, dest=(rank + 1) % size)
    receiving.Wait()
    total = array.array("d", [0])
    world.Allreduce(got[:1], total)

file = MPI.File.Open(world, "ring.out", MPI.MODE_CREATE | MPI.MODE_WRONLY)
file.Write_at_all(800 * rank, sent)
file.Close()

neighbours = world.gather(got[0])
if rank == 0:
    print("result", MPI.get_vendor()[1][0], size, total[0], neighbours)
