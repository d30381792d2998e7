#include "pprof/structure/density.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/util/order.h"

#define CELL_WIDTH 0.02 /* of a natural logarithm */
#define SMALLEST_RADIUS 4
#define LARGEST_RADIUS 16
#define WANTED_NEIGHBOURS 8.0
/* A valley must fall to this share of the lower peak, and by this many standard errors. */
#define VALLEY_SHARE 0.5
#define VALLEY_ERRORS 2.0
/* Cells below this share of their peak's density are noise. */
#define FRINGE_SHARE 0.02
#define LEAST_WEIGHT_SHARE 0.005
#define MOST_CLUSTERS 20

struct place {
    int32_t x, y;
};

/* A cell while it is clustered. The sums are those of its hill, if it is a peak. */
struct site_on_hill {
    double density;
    uint32_t uphill; /* itself for a peak; NO_INDEX until it has had its turn */
    double count, weight;
};

struct landscape {
    struct density *density;
    struct site_on_hill *sites;
    LIST(uint32_t) order; /* of the cells that take part */
    double count, weight;
    int radius;
    bool is_flat; /* all cells have one y */
    LIST(struct neighbour {
        uint32_t cell;
        double nearness;
    })
    neighbours;
};

static int32_t coordinate(double value)
{
    return value > 0 && isfinite(value) ? (int32_t)lround(log(value) / CELL_WIDTH) : INT16_MIN * 4;
}

static struct place place_of(struct point point)
{
    return (struct place){coordinate(point.x), point.y == 1 ? 0 : coordinate(point.y)};
}

static struct place place_of_cell(const struct density *density, size_t number)
{
    return *(const struct place *)map_key(&density->cells, number);
}

uint32_t density_add(struct density *density, struct point point, double weight)
{
    struct place place = place_of(point);
    density->cells.value_size = sizeof(struct density_cell);
    uint32_t number = map_index(&density->cells, &place, sizeof place);
    density_cell(density, number)->count++;
    density_cell(density, number)->weight += weight;
    return number;
}

const struct density_cell *density_cell_at(const struct density *density, struct point point)
{
    struct place place = place_of(point);
    uint32_t number = map_find(&density->cells, &place, sizeof place);
    return number == NO_INDEX ? NULL : density_cell(density, number);
}

struct point density_centre(const struct density *density, size_t number)
{
    struct place place = place_of_cell(density, number);
    return (struct point){exp(place.x * CELL_WIDTH), exp(place.y * CELL_WIDTH)};
}

/* The cell itself is among them. */
static void find_neighbours(struct landscape *land, uint32_t cell)
{
    struct place centre = place_of_cell(land->density, cell);
    int radius = land->radius, height = land->is_flat ? 0 : radius;
    land->neighbours.count = 0;
    for (int dx = -radius; dx <= radius; dx++) {
        for (int dy = -height; dy <= height; dy++) {
            double nearness = 1 - (double)(dx * dx + dy * dy) / ((radius + 0.5) * (radius + 0.5));
            struct place place = {centre.x + dx, centre.y + dy};
            uint32_t other =
                nearness > 0 ? map_find(&land->density->cells, &place, sizeof place) : NO_INDEX;
            if (other != NO_INDEX && !density_cell(land->density, other)->is_excluded)
                LIST_APPEND(land->neighbours, (struct neighbour){other, nearness});
        }
    }
}

/* Returns the share of the weight that has enough neighbours. */
static double measure_densities(struct landscape *land)
{
    double wanted = fmin(WANTED_NEIGHBOURS, land->count / 5), content = 0;
    for (size_t i = 0; i < land->order.count; i++) {
        uint32_t cell = land->order.items[i];
        double density = 0;
        find_neighbours(land, cell);
        for (size_t j = 0; j < land->neighbours.count; j++) {
            struct neighbour neighbour = land->neighbours.items[j];
            density +=
                neighbour.nearness * (double)density_cell(land->density, neighbour.cell)->count;
        }
        land->sites[cell].density = density;
        content += density >= wanted ? density_cell(land->density, cell)->weight : 0;
    }
    return content / land->weight;
}

static int densest_first(const void *first, const void *second, void *context)
{
    const struct site_on_hill *sites = context;
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    double difference = sites[b].density - sites[a].density;
    return difference != 0 ? COMPARE(difference, 0) : COMPARE(a, b);
}

static uint32_t peak_of(struct site_on_hill *sites, uint32_t cell)
{
    while (sites[cell].uphill != cell)
        cell = sites[cell].uphill = sites[sites[cell].uphill].uphill;
    return cell;
}

static bool is_valley(double peak, double pass)
{
    return pass < VALLEY_SHARE * peak && peak - pass > VALLEY_ERRORS * sqrt(peak + pass);
}

/* Cells have their turn as the water falls, so each is the highest pass between what it joins. */
static void climb_from(struct landscape *land, uint32_t cell)
{
    struct site_on_hill *sites = land->sites;
    uint32_t uphill = cell;
    find_neighbours(land, cell);
    for (size_t i = 0; i < land->neighbours.count; i++) {
        uint32_t other = land->neighbours.items[i].cell;
        if (sites[other].uphill != NO_INDEX &&
            (uphill == cell || sites[other].density > sites[uphill].density))
            uphill = other;
    }
    sites[cell].uphill = uphill;
    for (size_t i = 0; i < land->neighbours.count; i++) {
        uint32_t other = land->neighbours.items[i].cell;
        if (sites[other].uphill == NO_INDEX)
            continue;
        uint32_t own = peak_of(sites, cell), theirs = peak_of(sites, other);
        uint32_t lower = sites[own].density < sites[theirs].density ? own : theirs;
        if (own != theirs && !is_valley(sites[lower].density, sites[cell].density))
            sites[lower].uphill = lower == own ? theirs : own;
    }
}

static bool is_on_hill(struct landscape *land, uint32_t cell)
{
    return land->sites[cell].density >=
           FRINGE_SHARE * land->sites[peak_of(land->sites, cell)].density;
}

/* A hill with few of the points must be sharp, and either high or heavy. */
static bool is_cluster(const struct landscape *land, const struct site_on_hill *hill)
{
    if (hill->count < 2 || hill->weight < LEAST_WEIGHT_SHARE * land->weight)
        return false;
    double share = hill->weight / land->weight;
    bool is_heavy = share >= 0.05 && share * hill->count >= 0.15;
    return hill->count >= 0.1 * land->count || share >= 0.2 ||
           (hill->density >= 0.4 * hill->count && (hill->density >= WANTED_NEIGHBOURS || is_heavy));
}

static int heaviest_first(const void *first, const void *second, void *context)
{
    const struct site_on_hill *sites = context;
    double difference =
        sites[*(const uint32_t *)second].weight - sites[*(const uint32_t *)first].weight;
    return difference != 0 ? COMPARE(difference, 0) : densest_first(first, second, context);
}

static void number_hills(struct landscape *land)
{
    struct density *density = land->density;
    for (size_t i = 0; i < land->order.count; i++) {
        uint32_t cell = land->order.items[i];
        struct site_on_hill *hill = &land->sites[peak_of(land->sites, cell)];
        if (is_on_hill(land, cell)) {
            hill->count += (double)density_cell(density, cell)->count;
            hill->weight += density_cell(density, cell)->weight;
        }
    }
    qsort_r(land->order.items, land->order.count, sizeof(uint32_t), heaviest_first, land->sites);
    for (size_t i = 0; i < land->order.count && density->cluster_count < MOST_CLUSTERS; i++)
        if (is_cluster(land, &land->sites[land->order.items[i]]))
            density_cell(density, land->order.items[i])->cluster = ++density->cluster_count;
    for (size_t i = 0; i < land->order.count; i++) {
        uint32_t cell = land->order.items[i];
        if (is_on_hill(land, cell))
            density_cell(density, cell)->cluster =
                density_cell(density, peak_of(land->sites, cell))->cluster;
    }
}

void density_cluster(struct density *density)
{
    struct landscape land = {.density = density,
                             .sites = allocate(density->cells.count, sizeof *land.sites),
                             .radius = SMALLEST_RADIUS,
                             .is_flat = true};
    for (uint32_t i = 0; i < density->cells.count; i++) {
        const struct density_cell *cell = density_cell(density, i);
        land.sites[i].uphill = NO_INDEX;
        if (cell->is_excluded)
            continue;
        LIST_APPEND(land.order, i);
        land.count += (double)cell->count;
        land.weight += cell->weight;
        land.is_flat &= place_of_cell(density, i).y == place_of_cell(density, 0).y;
    }
    if (land.order.count) {
        while (measure_densities(&land) < 0.6 && land.radius < LARGEST_RADIUS)
            land.radius += land.radius / 2;
        qsort_r(land.order.items, land.order.count, sizeof(uint32_t), densest_first, land.sites);
        for (size_t i = 0; i < land.order.count; i++)
            climb_from(&land, land.order.items[i]);
        number_hills(&land);
    }
    free(land.sites);
    free(land.order.items);
    free(land.neighbours.items);
}

void density_free(struct density *density)
{
    map_clear(&density->cells);
}
