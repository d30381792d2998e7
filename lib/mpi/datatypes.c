#include "lib/mpi/datatypes.h"

struct known_type known_types[1 << KNOWN_TYPE_BITS];

uint64_t datatype_ask_size(MPI_Datatype type)
{
    MPI_Count size = 0;
    if (type != MPI_DATATYPE_NULL)
        PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)size : 0;
}

void datatypes_learn_predefined(void)
{
    /* Commonest first: a type that finds its slot taken is asked about each time. */
    const MPI_Datatype types[] = {MPI_DOUBLE,
                                  MPI_INT,
                                  MPI_BYTE,
                                  MPI_CHAR,
                                  MPI_FLOAT,
                                  MPI_DOUBLE_PRECISION,
                                  MPI_INTEGER,
                                  MPI_REAL,
                                  MPI_LONG,
                                  MPI_LONG_LONG,
                                  MPI_UNSIGNED,
                                  MPI_UNSIGNED_LONG,
                                  MPI_UNSIGNED_LONG_LONG,
                                  MPI_UNSIGNED_CHAR,
                                  MPI_PACKED,
                                  MPI_INT64_T,
                                  MPI_UINT64_T,
                                  MPI_INT32_T,
                                  MPI_UINT32_T,
                                  MPI_DOUBLE_COMPLEX,
                                  MPI_COMPLEX,
                                  MPI_C_DOUBLE_COMPLEX,
                                  MPI_C_FLOAT_COMPLEX,
                                  MPI_LOGICAL,
                                  MPI_CHARACTER,
                                  MPI_SHORT,
                                  MPI_DOUBLE_INT,
                                  MPI_2INT};
    for (size_t i = 0; i < LENGTH_OF(types); i++) {
        struct known_type *known = known_type_for(types[i]);
        if (known->size == 0)
            *known = (struct known_type){types[i], datatype_ask_size(types[i])};
    }
}
