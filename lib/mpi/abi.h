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

/* The bytes that really moved. */
ALWAYS_INLINE uint64_t status_bytes(const void *address)
{
    MPI_Status status = status_at(address, 0);
#if defined(OPEN_MPI)
    return status._cancelled ? 0 : status._ucount;
#elif defined(MPICH_VERSION) && MPI_VERSION >= 3 && !defined(MPI_ABI_VERSION)
    uint64_t high = (uint32_t)status.count_hi_and_cancelled;
    return high & 1 ? 0 : high >> 1 << 32 | (uint32_t)status.count_lo;
#else
    int cancelled = 0;
    MPI_Count bytes = 0;
    PMPI_Test_cancelled(&status, &cancelled);
    PMPI_Get_elements_x(&status, MPI_BYTE, &bytes);
    return cancelled || bytes < 0 ? 0 : (uint64_t)bytes;
#endif
}

/* Fortran's constants are variables, and their address is what counts. */
bool fortran_is_in_place(const void *buffer) SHARED(fortran_is_in_place);
bool fortran_ignores_status(const void *status) SHARED(fortran_ignores_status);

/* The buffer behind a Fortran 2018 descriptor, which starts with its address. */
ALWAYS_INLINE const void *described_buffer(const void *descriptor)
{
    return *(const void *const *)descriptor;
}

#endif
