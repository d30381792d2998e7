/* The size of a message. */
#ifndef MPI_DATATYPES_H
#define MPI_DATATYPES_H

#include "lib/mpi/abi.h"

#define KNOWN_TYPE_BITS 8

/* Only predefined types are kept, because the handle of a derived one is reused after its free. */
extern struct known_type {
    MPI_Datatype handle;
    uint64_t size;
} known_types[1 << KNOWN_TYPE_BITS] SHARED(known_types) HIDDEN;

void datatypes_learn_predefined(void);
uint64_t datatype_ask_size(MPI_Datatype type) SHARED(datatype_ask_size);

ALWAYS_INLINE struct known_type *known_type_for(MPI_Datatype type)
{
    return &known_types[(uint32_t)(uintptr_t)type * 0x9e3779b1U >> (32 - KNOWN_TYPE_BITS)];
}

/* The type is not looked at unless there are elements. */
ALWAYS_INLINE uint64_t bytes_of(int64_t count, MPI_Datatype type)
{
    if (count <= 0)
        return 0;
    const struct known_type *known = known_type_for(type);
    return (uint64_t)count *
           (LIKELY(known->handle == type) ? known->size : datatype_ask_size(type));
}

#endif
