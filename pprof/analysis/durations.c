#include "pprof/analysis/durations.h"

#include <math.h>

static double point_in_bucket(unsigned bucket, double position)
{
    double start = duration_bucket_start(bucket);
    return start + position * (duration_bucket_start(bucket + 1) - start);
}

void durations_add(struct durations *durations, const struct mpi_call *call,
                   double ticks_per_second)
{
    if (call->bucket_count == 0)
        return;
    double shortest_s = (double)call->shortest / ticks_per_second;
    if (durations->calls == 0)
        durations->shortest_s = shortest_s;
    if (durations->ticks_per_second == 0)
        durations->ticks_per_second = ticks_per_second;
    durations->shortest_s = fmin(durations->shortest_s, shortest_s);
    durations->longest_s = fmax(durations->longest_s, (double)call->longest / ticks_per_second);

    /* Ranks on other hosts have other clocks. */
    double scale = durations->ticks_per_second / ticks_per_second;
    for (size_t i = 0; i < call->bucket_count; i++) {
        unsigned bucket = call->histogram[i].bucket;
        if (scale != 1)
            bucket = duration_bucket((uint64_t)fmin(point_in_bucket(bucket, 0.5) * scale, 0x1p62));
        durations->buckets[bucket] += (double)call->histogram[i].calls;
        durations->calls += (double)call->histogram[i].calls;
    }
}

void durations_merge(struct durations *durations, const struct durations *added)
{
    if (added->calls == 0)
        return;
    durations->shortest_s =
        durations->calls ? fmin(durations->shortest_s, added->shortest_s) : added->shortest_s;
    durations->longest_s = fmax(durations->longest_s, added->longest_s);
    durations->calls += added->calls;
    for (size_t i = 0; i < DURATION_BUCKETS; i++)
        durations->buckets[i] += added->buckets[i];
}

double durations_quantile(const struct durations *durations, double share)
{
    double calls_below = share * durations->calls;
    for (unsigned bucket = 0; bucket < DURATION_BUCKETS; bucket++) {
        double calls = durations->buckets[bucket];
        if (calls > 0 && calls >= calls_below) {
            double ticks = point_in_bucket(bucket, calls_below / calls);
            double seconds = ticks / durations->ticks_per_second;
            return fmin(fmax(seconds, durations->shortest_s), durations->longest_s);
        }
        calls_below -= calls;
    }
    return durations->longest_s;
}
