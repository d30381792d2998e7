#include "config.h"
#include "pprof/heap/pictures.h"

#ifdef HAVE_SILO
#include <dlfcn.h>
#include <errno.h>
#include <silo.h>

#include "pprof/export/output_file.h"
#include "pprof/heap/timeline.h"

#define PERIODS 512

static const char *const variable_names[] = {"heap_bytes", "user_bytes", "mpi_bytes",
                                             "mapped_bytes", "resident_bytes"};
#define VARIABLE_COUNT COUNT_OF(variable_names)

#define SILO_FUNCTIONS(X)                                                                          \
    X(DBShowErrors)                                                                                \
    X(DBCreateReal)                                                                                \
    X(DBClose)                                                                                     \
    X(DBMakeOptlist)                                                                               \
    X(DBAddOption)                                                                                 \
    X(DBFreeOptlist)                                                                               \
    X(DBPutQuadmesh)                                                                               \
    X(DBPutQuadvar1)

#define DECLARE(name) __typeof__(name) *(name);
struct silo {
    SILO_FUNCTIONS(DECLARE)
};

/* On demand, as it brings HDF5 and dozens of other libraries with it. */
static bool load(struct silo *silo, struct messages *messages)
{
    /* Debian's build uses the C++ library without naming it. */
    dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_GLOBAL);
    void *library = dlopen(SILO_SONAME, RTLD_LAZY);
    bool found = library != NULL;
#define FIND(name) found = found && (silo->name = (__typeof__(silo->name))dlsym(library, #name));
    SILO_FUNCTIONS(FIND)
    return found ||
           FAIL(messages, "cannot load Silo (%s); install libsilo-dev, or use --to gnuplot",
                dlerror());
}

struct mesh {
    double time_edges[PERIODS + 1];
    double *rank_edges;
    double *values[VARIABLE_COUNT]; /* a row of periods for each rank */
    size_t rank_count;
};

static void fill(struct mesh *mesh, struct heap_run *run, struct pool *pool)
{
    size_t count = mesh->rank_count = run->ranks.count;
    for (size_t i = 0; i <= PERIODS; i++)
        mesh->time_edges[i] = run->longest_s * (double)i / PERIODS;
    mesh->rank_edges = pool_allocate(pool, count + 1, sizeof(double));
    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        mesh->values[i] = pool_allocate(pool, count * PERIODS, sizeof(double));
    struct heap_point *highest = pool_allocate(pool, PERIODS, sizeof *highest);
    for (size_t row = 0; row < count; row++) {
        struct playing playing;
        playing_start(&playing, run, &run->ranks.items[row]);
        highest_in_periods(&playing, (struct time_grid){0, run->longest_s, PERIODS}, highest);
        playing_stop(&playing);
        mesh->rank_edges[row] = run->ranks.items[row].rank - 0.5;
        mesh->rank_edges[row + 1] = run->ranks.items[row].rank + 0.5;
        for (size_t i = 0; i < PERIODS; i++) {
            const struct heap_level *level = &highest[i].level;
            const uint64_t values[] = {level->bytes, level->layers[HEAP_OWNER_USER],
                                       level->layers[HEAP_OWNER_MPI], highest[i].mapped_bytes,
                                       highest[i].resident_bytes};
            for (size_t variable = 0; variable < VARIABLE_COUNT; variable++)
                mesh->values[variable][row * PERIODS + i] = (double)values[variable];
        }
    }
}

static bool put_mesh(const struct silo *silo, DBfile *file, const struct mesh *mesh)
{
    DBoptlist *options = silo->DBMakeOptlist(4);
    if (!options)
        return false;
    silo->DBAddOption(options, DBOPT_XLABEL, "time");
    silo->DBAddOption(options, DBOPT_XUNITS, "s");
    silo->DBAddOption(options, DBOPT_YLABEL, "rank");
    silo->DBAddOption(options, DBOPT_UNITS, "bytes");
    const int edges[] = {PERIODS + 1, (int)mesh->rank_count + 1};
    const int zones[] = {PERIODS, (int)mesh->rank_count};
    bool written = silo->DBPutQuadmesh(file, "time_by_rank", (const char *const[]){"time", "rank"},
                                       (const void *const[]){mesh->time_edges, mesh->rank_edges},
                                       edges, 2, DB_DOUBLE, DB_COLLINEAR, options) == 0;
    for (size_t i = 0; written && i < VARIABLE_COUNT; i++)
        written = silo->DBPutQuadvar1(file, variable_names[i], "time_by_rank", mesh->values[i],
                                      zones, 2, NULL, 0, DB_DOUBLE, DB_ZONECENT, options) == 0;
    silo->DBFreeOptlist(options);
    return written;
}

static bool write_mesh(struct heap_run *run)
{
    struct study *study = run->study;
    struct silo silo;
    struct output_file output;
    if (!load(&silo, study->messages) || !output_file_open(&output, study))
        return false;
    if (!output.draft) {
        output_file_close(&output);
        return FAIL(study->messages, "Silo writes only to a plain file; name one with -o");
    }
    struct mesh mesh;
    fill(&mesh, run, &study->pool);
    silo.DBShowErrors(DB_NONE, NULL);
    errno = 0;
    /* Every build of Silo and of VisIt reads the PDB format. */
    DBfile *file = silo.DBCreateReal(output.draft, DB_CLOBBER, DB_LOCAL, "profmpi heap", DB_PDB);
    bool written = file && put_mesh(&silo, file, &mesh);
    if ((file && silo.DBClose(file) != 0) || !written)
        output.error = errno ? errno : EIO;
    return output_file_close(&output);
}

bool export_heap_silo(struct study *study)
{
    struct heap_run run;
    bool written = heap_run_open(&run, study) && write_mesh(&run);
    heap_run_close(&run);
    return written;
}

#else
bool export_heap_silo(struct study *study)
{
    return FAIL(study->messages, "this pprof was built without Silo; install libsilo-dev and "
                                 "configure again, or use --to gnuplot");
}
#endif
