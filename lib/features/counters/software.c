#include "lib/features/counters/software.h"

#include <pthread.h>
#include <string.h>

#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/core/tracing.h"
#include "lib/features/counters/events.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static const char *names[MOST_SOFTWARE_COUNTERS];
static _Atomic int count;

static int find(const char *name)
{
    for (int counter = count; counter-- > 0;)
        if (strcmp(names[counter], name) == 0)
            return counter;
    return -1;
}

/* Reports have columns such as excl_s, which a counter's excl_NAME must not repeat. */
static bool is_usable(const char *name)
{
    return *name && strlen(name) < EVENT_NAME_SIZE && strcmp(name, "s") != 0 &&
           strcmp(name, "per_call_s") != 0 && strcmp(name, CPU_TIME) != 0 &&
           strncmp(name, "PAPI_", 5) != 0 && !strstr(name, "::");
}

static int find_or_add(const char *name)
{
    struct aside aside = step_aside();
    pthread_mutex_lock(&lock);
    int counter = find(name);
    if (counter < 0 && count < MOST_SOFTWARE_COUNTERS && is_usable(name) &&
        (names[count] = arena_copy_text(&arena, name))) {
        database()->software_counters[count] = names[count];
        counter = count++;
        database()->software_counter_count++;
    }
    pthread_mutex_unlock(&lock);
    process_note_measurement();
    if (counter < 0)
        note("PROF_COUNT(\"%.200s\") is ignored: there may be %d such counters, with names of 1 to "
             "255 bytes unlike those of measured ones",
             name, MOST_SOFTWARE_COUNTERS);
    step_back(aside);
    return counter;
}

void software_counter_add(struct thread *thread, const char *name, int64_t amount)
{
    int counter = find(name);
    if (counter < 0 && (counter = find_or_add(name)) < 0)
        return;
    trace_count(thread, (unsigned)counter, amount);
    struct node *node = LOAD(thread->current);
    if (!LOAD(node->software_counters))
        node->software_counters = arena_allocate(&thread->arena, sizeof(struct software_values));
    struct software_values *values = LOAD(node->software_counters);
    if (values)
        ADD(values->values[counter], amount);
    else
        note_out_of_memory();
}
