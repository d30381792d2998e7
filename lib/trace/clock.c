#include "lib/trace/clock.h"

#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/hash.h"
#include "lib/base/machine.h"
#include "lib/core/root.h"
#include "lib/core/timebase.h"

uint64_t trace_clock_identity(void)
{
    struct stat namespace = {0};
    if (!machine_identity())
        return hash_mix(timebase_started_ns(), (uint64_t)getpid()) | 1;
    if (!timebase_uses_cycle_counter())
        stat("/proc/self/ns/time", &namespace);
    return hash_mix(machine_identity(), 2 * namespace.st_ino + timebase_uses_cycle_counter()) | 1;
}

void trace_add_clock_sample(uint64_t own, uint64_t reference, uint64_t error)
{
    struct trace_record *record = &database()->trace;
    if (record->sample_count == LENGTH_OF(record->samples))
        return;
    struct clock_sample *sample = &record->samples[record->sample_count];
    sample->own = own;
    sample->reference = reference;
    sample->error = error;
    record->sample_count++;
}
