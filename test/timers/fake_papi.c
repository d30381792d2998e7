/* A PAPI with two counters, for what needs hardware that a test machine may lack. Each read adds
 * an event's code to its value. */
#include <papi.h>
#include <string.h>

#define COUNTERS 2

static const char *const names[] = {"", "PAPI_TOT_CYC", "PAPI_L1_DCM", "PAPI_TOT_INS", "ALONE"};
enum {
    ALONE = 4
};

static _Thread_local struct {
    int multiplexed;
    int count;
    int codes[8];
    long long reads;
} set;

int PAPI_event_name_to_code(const char *in, int *out)
{
    for (*out = 1; *out <= ALONE; ++*out)
        if (strcmp(in, names[*out]) == 0)
            return PAPI_OK;
    return PAPI_ENOEVNT;
}

int PAPI_create_eventset(int *EventSet)
{
    memset(&set, 0, sizeof set);
    *EventSet = 1;
    return PAPI_OK;
}

int PAPI_add_event(int EventSet, int Event)
{
    (void)EventSet;
    if ((set.count == COUNTERS && !set.multiplexed) || (set.count > 0 && Event == ALONE))
        return PAPI_ECNFLCT;
    set.codes[set.count++] = Event;
    return PAPI_OK;
}

int PAPI_set_multiplex(int EventSet)
{
    set.multiplexed = EventSet;
    return PAPI_OK;
}

int PAPI_read(int EventSet, long long *values)
{
    set.reads += EventSet;
    for (int i = 0; i < set.count; i++)
        values[i] = set.reads * set.codes[i];
    return PAPI_OK;
}

int PAPI_library_init(int version)
{
    return version;
}

static int succeed(void)
{
    return PAPI_OK;
}

#define SUCCEEDS(name)                                                                             \
    int fake_##name(void) __asm__("PAPI_" #name) __attribute__((alias("succeed")))
SUCCEEDS(assign_eventset_component);
SUCCEEDS(cleanup_eventset);
SUCCEEDS(destroy_eventset);
SUCCEEDS(enum_cmp_event);
SUCCEEDS(get_event_component);
SUCCEEDS(get_event_info);
SUCCEEDS(multiplex_init);
SUCCEEDS(num_components);
SUCCEEDS(start);
SUCCEEDS(stop);
SUCCEEDS(strerror);
SUCCEEDS(thread_init);
SUCCEEDS(unregister_thread);
