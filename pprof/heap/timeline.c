#include "pprof/heap/timeline.h"

#include <math.h>

/* The nearest, for a time outside them. */
static size_t period_of(double time_s, struct time_grid periods)
{
    double period =
        (time_s - periods.from_s) / (periods.to_s - periods.from_s) * (double)periods.count;
    return (size_t)fmax(fmin(period, (double)periods.count - 1), 0);
}

static struct heap_point point_of(const struct replay *replay, const struct heap_level *level)
{
    return (struct heap_point){replay->time_s, *level, replay->mappings.bytes,
                               replay->resident_bytes};
}

/* Each period keeps its highest point and its last, from which the next one starts. */
static void thin(struct timeline *timeline, struct time_grid periods)
{
    struct heap_point *points = timeline->points.items;
    size_t kept = 0;
    for (size_t first = 0, end; first < timeline->points.count; first = end) {
        size_t period = period_of(points[first].time_s, periods), highest = first;
        for (end = first;
             end < timeline->points.count && period_of(points[end].time_s, periods) == period;
             end++)
            if (points[end].level.bytes > points[highest].level.bytes)
                highest = end;
        points[kept++] = points[highest];
        if (highest != end - 1)
            points[kept++] = points[end - 1];
    }
    timeline->points.count = kept;
}

struct timeline timeline_of(struct playing *playing, size_t most_points)
{
    struct replay *replay = &playing->replay;
    struct timeline timeline = {0};
    double end_s = playing->rank->wall_s;
    struct time_grid periods = {0, end_s, most_points / 2};
    while (replay_step(replay)) {
        if (replay->books.high.bytes > replay->books.now.bytes)
            LIST_APPEND(timeline.points, point_of(replay, &replay->books.high));
        LIST_APPEND(timeline.points, point_of(replay, &replay->books.now));
        if (timeline.points.count / 2 > most_points)
            thin(&timeline, periods);
    }
    struct heap_point last = point_of(replay, &replay->books.now);
    if (end_s > last.time_s) {
        last.time_s = end_s;
        LIST_APPEND(timeline.points, last);
    }
    if (timeline.points.count > most_points)
        thin(&timeline, periods);
    return timeline;
}

static void raise_to(struct heap_point *highest, const struct heap_point *point)
{
    if (point->level.bytes > highest->level.bytes)
        highest->level = point->level;
    if (point->mapped_bytes > highest->mapped_bytes)
        highest->mapped_bytes = point->mapped_bytes;
    if (point->resident_bytes > highest->resident_bytes)
        highest->resident_bytes = point->resident_bytes;
}

void highest_in_periods(struct playing *playing, struct time_grid periods,
                        struct heap_point *highest)
{
    struct replay *replay = &playing->replay;
    memset(highest, 0, periods.count * sizeof *highest);
    while (replay_step(replay)) {
        size_t period = period_of(replay->time_s, periods);
        double until_s = replay->is_finished ? playing->rank->wall_s : replay->next_time_s;
        struct heap_point high = point_of(replay, &replay->books.high);
        struct heap_point left = point_of(replay, &replay->books.now);
        raise_to(&highest[period], &high);
        for (size_t last = period_of(until_s, periods); period < last;)
            raise_to(&highest[++period], &left);
    }
}
