/* <mpi.h>, and all that we know about particular MPIs. */
#ifndef MPI_ABI_H
#define MPI_ABI_H

/* Open MPI still exports the functions that MPI 3 removed, and old binaries call them. */
#define OMPI_OMIT_MPI1_COMPAT_DECLS 0
#define OMPI_WANT_MPI_INTERFACE_WARNING 0
#include <mpi.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "lib/base/compiler.h"

/* MPICH, up to 5.0 at least, completes MPI_Isendrecv with the status of some earlier request. Open
 * MPI's Fortran does not copy out the statuses that MPI_ERR_IN_STATUS refers to. */
#ifdef OPEN_MPI
#define EXCHANGE_LACKS_STATUS false
#define FORTRAN_ERROR_LACKS_STATUSES true
#else
#define EXCHANGE_LACKS_STATUS true
#define FORTRAN_ERROR_LACKS_STATUSES false
#endif

/* An array of handles in either language. */
struct handles {
    const void *values;
    bool fortran;
};

#define HANDLE_AT(Kind, array, i)                                                                  \
    ((array).fortran ? PMPI_##Kind##_f2c(((const MPI_Fint *)(array).values)[i])                    \
                     : ((const __typeof__(PMPI_##Kind##_f2c(0)) *)(array).values)[i])

/* A string in either language; Fortran's are padded with blanks and have no terminator. */
struct text {
    const char *start;
    size_t fortran_length;
};

#define NUL_TERMINATED SIZE_MAX

/* Both ABIs give Fortran's statuses the layout of C's, but not always its alignment. */
ALWAYS_INLINE MPI_Status status_at(const void *statuses, size_t i)
{
    MPI_Status status;
    memcpy(&status, (const char *)statuses + i * sizeof status, sizeof status);
    return status;
}

/* The bytes that really moved. MPI-IO leaves the mark of a cancelled request undefined. */
ALWAYS_INLINE uint64_t status_bytes(const void *address, bool may_be_cancelled)
{
    MPI_Status status = status_at(address, 0);
#if defined(OPEN_MPI)
    int cancelled = status._cancelled;
    uint64_t bytes = status._ucount;
#elif defined(MPICH_VERSION) && !defined(MPI_ABI_VERSION)
    uint64_t high = (uint32_t)status.count_hi_and_cancelled;
    int cancelled = (int)(high & 1);
    uint64_t bytes = high >> 1 << 32 | (uint32_t)status.count_lo;
#else
    int cancelled = 0;
    MPI_Count count = 0;
    PMPI_Test_cancelled(&status, &cancelled);
    PMPI_Get_elements_x(&status, MPI_BYTE, &count);
    uint64_t bytes = count > 0 ? (uint64_t)count : 0;
#endif
    return may_be_cancelled && cancelled ? 0 : bytes;
}

/* Fortran's constants are variables, and their address is what counts. */
bool fortran_is_in_place(const void *buffer) SHARED(fortran_is_in_place);
bool fortran_ignores_status(const void *status) SHARED(fortran_ignores_status);

/* A request that is complete and has no meaning, for trying out a Fortran binding. */
MPI_Fint fortran_completed_request(void) SHARED(fortran_completed_request);

/* The buffer behind a Fortran 2018 descriptor, which starts with its address. */
ALWAYS_INLINE const void *described_buffer(const void *descriptor)
{
    return *(const void *const *)descriptor;
}

#endif
