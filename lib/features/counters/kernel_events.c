#include "lib/features/counters/kernel_events.h"

#include <dlfcn.h>
#include <errno.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/compiler.h"
#include "lib/features/counters/reasons.h"

#define SOFTWARE(event) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event
#define HARDWARE(event) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event

/* Spelt as in PAPI. */
static const struct {
    const char *name, *description;
    uint32_t type, config;
} known[] = {
    {"perf::TASK-CLOCK", "Nanoseconds on a CPU", SOFTWARE(TASK_CLOCK)},
    {"perf::CPU-CLOCK", "Nanoseconds on a CPU, by its own clock", SOFTWARE(CPU_CLOCK)},
    {"perf::PAGE-FAULTS", "Page faults", SOFTWARE(PAGE_FAULTS)},
    {"perf::MINOR-FAULTS", "Page faults without I/O", SOFTWARE(PAGE_FAULTS_MIN)},
    {"perf::MAJOR-FAULTS", "Page faults with I/O", SOFTWARE(PAGE_FAULTS_MAJ)},
    {"perf::CONTEXT-SWITCHES", "Context switches", SOFTWARE(CONTEXT_SWITCHES)},
    {"perf::CPU-MIGRATIONS", "Moves to another CPU", SOFTWARE(CPU_MIGRATIONS)},
    {"perf::CYCLES", "Cycles", HARDWARE(CPU_CYCLES)},
    {"perf::INSTRUCTIONS", "Instructions", HARDWARE(INSTRUCTIONS)},
    {"perf::CACHE-REFERENCES", "Cache accesses", HARDWARE(CACHE_REFERENCES)},
    {"perf::CACHE-MISSES", "Cache misses", HARDWARE(CACHE_MISSES)},
    {"PAPI_TOT_CYC", "Cycles", HARDWARE(CPU_CYCLES)},
    {"PAPI_TOT_INS", "Instructions", HARDWARE(INSTRUCTIONS)},
    {"PAPI_BR_INS", "Branches", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"PAPI_BR_MSP", "Mispredicted branches", HARDWARE(BRANCH_MISSES)},
};

int kernel_event_code(const char *name)
{
    for (size_t code = 0; code < LENGTH_OF(known); code++)
        if (strcasecmp(name, known[code].name) == 0)
            return (int)code;
    return NO_KERNEL_EVENT;
}

const char *kernel_event_name(int code)
{
    return (size_t)code < LENGTH_OF(known) ? known[code].name : NULL;
}

const char *kernel_event_description(int code)
{
    return known[code].description;
}

static const char *explain(int error)
{
    if (error == EACCES || error == EPERM)
        return NOT_PERMITTED;
    return error == EMFILE ? "the limit on open files is too low (see ulimit -n)" : NOT_OFFERED;
}

const char *kernel_event_start(int code, struct perf_file *file)
{
    bool is_hardware = known[code].type == PERF_TYPE_HARDWARE;
    if (is_hardware && dlsym(RTLD_DEFAULT, "PAPI_library_init"))
        return PROGRAM_HAS_PAPI;
    /* A pinned event counts all the time or fails to be read; it never gives a part. */
    struct perf_event_attr attributes = {
        .type = known[code].type, .config = known[code].config, .pinned = is_hardware};
    int error = perf_open(file, attributes, 0, NULL, A_QUARTER);
    if (error)
        return explain(error);
    int64_t value;
    if (perf_control(file, PERF_EVENT_IOC_ENABLE, 0) && kernel_event_read(file, &value))
        return NULL;
    perf_close(file);
    return NOT_TOGETHER;
}

/* The program may have closed the descriptor, and opened a file of its own under that number. */
bool kernel_event_read(const struct perf_file *file, int64_t *value)
{
    return perf_is_open(file) &&
           syscall(SYS_read, file->descriptor, value, sizeof *value) == sizeof *value;
}
