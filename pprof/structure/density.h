/* Clusters points by density, however many they are.
 *
 * Points are counted in the cells of a logarithmic grid. As in DBSCAN, cells within a radius are
 * neighbours. Each cell joins its densest neighbour, and two peaks stay apart only if the valley
 * between them is deep, so that stray points cannot bridge two clusters. */
#ifndef PPROF_STRUCTURE_DENSITY_H
#define PPROF_STRUCTURE_DENSITY_H

#include <stdbool.h>

#include "pprof/util/map.h"

#define NO_CLUSTER 0

/* Both are positive. */
struct point {
    double x, y;
};

struct density_cell {
    uint64_t count;
    double weight;
    uint32_t cluster;
    bool is_excluded; /* set it before clustering */
};

/* All zeros is empty. */
struct density {
    struct map cells; /* to struct density_cell */
    uint32_t cluster_count;
};

/* Returns the number of the cell. */
uint32_t density_add(struct density *density, struct point point, double weight);

/* Numbers the clusters from 1, the heaviest first. */
void density_cluster(struct density *density);

/* NULL if no point was added there. */
const struct density_cell *density_cell_at(const struct density *density, struct point point);

static inline struct density_cell *density_cell(const struct density *density, size_t number)
{
    return map_value(&density->cells, number);
}

struct point density_centre(const struct density *density, size_t number);
void density_free(struct density *density);

#endif
