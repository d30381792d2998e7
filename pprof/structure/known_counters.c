#include "pprof/structure/known_counters.h"

#include <strings.h>

#include "lib/format/format.h"

static uint32_t first_of(const struct catalog *catalog, const char *const *names)
{
    for (; *names; names++)
        for (uint32_t i = 0; i < catalog->counters.count; i++)
            if (strcasecmp(map_key(&catalog->counters, i), *names) == 0)
                return i;
    return NO_INDEX;
}

struct known_counters known_counters_of(const struct catalog *catalog)
{
    static const char *const instructions[] = {"PAPI_TOT_INS", "perf::INSTRUCTIONS", "instructions",
                                               NULL};
    static const char *const cycles[] = {"PAPI_TOT_CYC", "perf::CYCLES", "perf::CPU-CYCLES",
                                         "cycles",       "cpu-cycles",   NULL};
    static const char *const clocks[] = {"cpu_time", "perf::TASK-CLOCK", NULL};
    struct known_counters known = {.instructions = first_of(catalog, instructions),
                                   .cycles = first_of(catalog, cycles),
                                   .cpu_time = first_of(catalog, clocks)};
    known.work = known.instructions;
    for (uint32_t i = 0; known.work == NO_INDEX && i < catalog->counters.count; i++)
        if (i != known.cycles && i != known.cpu_time &&
            !(catalog_counter_flags(catalog, i) & COUNTER_NANOSECONDS))
            known.work = i;
    return known;
}
