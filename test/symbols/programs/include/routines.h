/* Stand-ins for MPI, for programs that are only inspected. */
#ifndef ROUTINES_H
#define ROUTINES_H

#ifdef __cplusplus
extern "C" {
#endif

int MPI_Barrier(int comm);
int MPI_Bcast(int comm);
int MPI_Send(int comm);
int MPI_Recv(int comm);
int MPI_Abort(int comm) __attribute__((cold));

#ifdef __cplusplus
}
#endif

#define INLINED static inline __attribute__((always_inline))
#define SEPARATE __attribute__((noinline))

INLINED int send_one(int comm)
{
    return MPI_Send(comm) + 1; /* @send */
}

#endif
