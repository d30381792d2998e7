#include "pprof/structure/modes.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/structure/bursts.h"

#define POINTS_KEPT 65536
/* No instance this close to its mode's median is an outlier. */
#define ALWAYS_USUAL 0.04

void modes_add(struct modes *modes, double ns, const double *gained)
{
    struct point point = point_of_duration(ns, gained, modes->work);
    RESERVOIR_OFFER(modes->kept, modes->ns.count, POINTS_KEPT, point);
    spread_add(&modes->ns, ns, 0);
    density_add(&modes->density, point, 1);
}

/* Where nothing is dense, all instances are one mode. */
static uint32_t cluster_at(const struct modes *modes, struct point point)
{
    const struct density_cell *cell = density_cell_at(&modes->density, point);
    return !modes->density.cluster_count ? 1 : cell ? cell->cluster : NO_MODE;
}

void modes_find(struct modes *modes)
{
    density_cluster(&modes->density);
    for (size_t i = 0; i < modes->kept.count; i++) {
        uint32_t mode = cluster_at(modes, modes->kept.items[i]);
        if (mode == NO_MODE)
            continue;
        series_add(&LIST_RESERVE(modes->found, mode)[mode - 1].ns, modes->kept.items[i].x);
        modes->found.count = mode > modes->found.count ? mode : modes->found.count;
    }
    for (size_t i = 0; i < modes->found.count; i++)
        modes->found.items[i].usual = series_usual_range(&modes->found.items[i].ns, ALWAYS_USUAL);
}

uint32_t mode_of(const struct modes *modes, double ns, const double *gained)
{
    uint32_t mode = cluster_at(modes, point_of_duration(ns, gained, modes->work));
    return mode != NO_MODE && mode <= modes->found.count &&
                   is_usual(&modes->found.items[mode - 1].usual, ns)
               ? mode
               : NO_MODE;
}

uint64_t mode_size(const struct modes *modes, uint32_t mode)
{
    const struct mode *found = &modes->found.items[mode - 1];
    double usual = 0;
    for (size_t i = 0; i < found->ns.kept.count; i++)
        usual += is_usual(&found->usual, found->ns.kept.items[i]);
    return (uint64_t)llround(usual * (double)modes->ns.count / (double)modes->kept.count);
}

void modes_free(struct modes *modes)
{
    for (size_t i = 0; i < modes->found.count; i++)
        free(modes->found.items[i].ns.kept.items);
    free(modes->found.items);
    free(modes->kept.items);
    density_free(&modes->density);
}
