/* The external procedures that api/prof.f90 declares. The length of each string follows the other
 * arguments; older compilers pass it as an int. */
#include <stdint.h>
#include <string.h>

#include "api/prof.h"
#include "lib/core/names.h"

#define PLACE "a Fortran call"

/* One byte past the limit on names is enough for it to be noticed. */
static size_t trimmed_length(const char *text, unsigned length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return length <= LONGEST_NAME ? length : LONGEST_NAME + 1;
}

#define C_STRING(copy, text, length)                                                               \
    char copy[trimmed_length(text, length) + 1];                                                   \
    *(char *)mempcpy(copy, text, sizeof(copy) - 1) = '\0'

void prof_start_(const char *name, unsigned length)
{
    C_STRING(copy, name, length);
    prof_start(copy, PLACE);
}

void prof_stop_(const char *name, unsigned length)
{
    C_STRING(copy, name, length);
    prof_stop(copy, PLACE);
}

/* Those that take a number come in each kind that the module's generic interfaces name. */
#define WITH_VALUE(symbol, function, type)                                                         \
    void symbol(const char *name, const char *key, const type *value, unsigned name_length,        \
                unsigned key_length)                                                               \
    {                                                                                              \
        C_STRING(name_copy, name, name_length);                                                    \
        C_STRING(key_copy, key, key_length);                                                       \
        function(name_copy, key_copy, *value, PLACE);                                              \
    }

#define WITH_NUMBER(symbol, function, type)                                                        \
    void symbol(const char *name, const type *number, unsigned length)                             \
    {                                                                                              \
        C_STRING(copy, name, length);                                                              \
        function(copy, *number);                                                                   \
    }

#define STOP_PHASE(name, step) prof_phase_stop(name, step, PLACE)
#define EVENT(name, value) prof_event(name, (double)(value))
#define EVENT_HERE(name, value) prof_event_here(name, (double)(value))

WITH_VALUE(prof_start_with_, prof_start_with, int32_t)
WITH_VALUE(prof_start_with_int64_, prof_start_with, int64_t)
WITH_VALUE(prof_stop_with_, prof_stop_with, int32_t)
WITH_VALUE(prof_stop_with_int64_, prof_stop_with, int64_t)
WITH_NUMBER(prof_phase_start_, prof_phase_start, int32_t)
WITH_NUMBER(prof_phase_start_int64_, prof_phase_start, int64_t)
WITH_NUMBER(prof_phase_stop_, STOP_PHASE, int32_t)
WITH_NUMBER(prof_phase_stop_int64_, STOP_PHASE, int64_t)
WITH_NUMBER(prof_count_, prof_count, int64_t)
WITH_NUMBER(prof_count_int32_, prof_count, int32_t)
WITH_NUMBER(prof_event_, EVENT, double)
WITH_NUMBER(prof_event_real32_, EVENT, float)
WITH_NUMBER(prof_event_int32_, EVENT, int32_t)
WITH_NUMBER(prof_event_int64_, EVENT, int64_t)
WITH_NUMBER(prof_event_here_, EVENT_HERE, double)
WITH_NUMBER(prof_event_here_real32_, EVENT_HERE, float)
WITH_NUMBER(prof_event_here_int32_, EVENT_HERE, int32_t)
WITH_NUMBER(prof_event_here_int64_, EVENT_HERE, int64_t)

void prof_group_(const char *pattern, const char *groups, unsigned pattern_length,
                 unsigned groups_length)
{
    C_STRING(pattern_copy, pattern, pattern_length);
    C_STRING(groups_copy, groups, groups_length);
    prof_group(pattern_copy, groups_copy);
}

void prof_group_on_(const char *group, unsigned length)
{
    C_STRING(copy, group, length);
    prof_group_switch(copy, 1);
}

void prof_group_off_(const char *group, unsigned length)
{
    C_STRING(copy, group, length);
    prof_group_switch(copy, 0);
}

/* A path travels in an 8-byte integer. */
void prof_capture_(prof_path *path)
{
    *path = prof_capture();
}

void prof_run_under_(const prof_path *path, prof_path *before)
{
    *before = prof_run_under(*path);
}

void prof_metadata_(const char *key, const char *text, unsigned key_length, unsigned text_length)
{
    C_STRING(key_copy, key, key_length);
    C_STRING(text_copy, text, text_length);
    prof_metadata(key_copy, text_copy);
}

void prof_pause_(void)
{
    prof_pause();
}

void prof_resume_(void)
{
    prof_resume();
}

void prof_dump_(void)
{
    prof_dump();
}

void prof_trace_on_(void)
{
    prof_trace_switch(1);
}

void prof_trace_off_(void)
{
    prof_trace_switch(0);
}

void prof_mark_(const char *text, unsigned length)
{
    C_STRING(copy, text, length);
    prof_mark(copy);
}

void prof_query_(const char *name, int64_t *calls, double *inclusive_s, double *exclusive_s,
                 unsigned length)
{
    C_STRING(copy, name, length);
    struct prof_totals totals = prof_query(copy);
    *calls = totals.calls;
    *inclusive_s = totals.inclusive_s;
    *exclusive_s = totals.exclusive_s;
}
