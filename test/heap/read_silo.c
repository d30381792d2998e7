/* Prints each rank's heap at a time, from a Silo file. */
#include "test/support/program.h"

#if __has_include(<silo.h>)
#include <silo.h>

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    DBfile *file = DBOpen(argv[1], DB_UNKNOWN, DB_READ);
    CHECK(file);
    DBquadvar *bytes = DBGetQuadvar(file, "heap_bytes");
    DBquadmesh *mesh = bytes ? DBGetQuadmesh(file, bytes->meshname) : NULL;
    CHECK(mesh && bytes->centering == DB_ZONECENT && mesh->dims[0] == bytes->dims[0] + 1);
    const double *times = mesh->coords[0], *ranks = mesh->coords[1], *values = bytes->vals[0];
    int period = 0;
    while (times[period + 1] < strtod(argv[2], NULL))
        period++;
    for (int row = 0; row < bytes->dims[1]; row++)
        printf("%g:%g\n", (ranks[row] + ranks[row + 1]) / 2, values[row * bytes->dims[0] + period]);
    return DBClose(file);
}
#endif
