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

void prof_event_(const char *name, const double *value, unsigned length)
{
    C_STRING(copy, name, length);
    prof_event(copy, *value);
}

void prof_event_here_(const char *name, const double *value, unsigned length)
{
    C_STRING(copy, name, length);
    prof_event_here(copy, *value);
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

void prof_query_(const char *name, int64_t *calls, double *inclusive_s, double *exclusive_s,
                 unsigned length)
{
    C_STRING(copy, name, length);
    struct prof_totals totals = prof_query(copy);
    *calls = totals.calls;
    *inclusive_s = totals.inclusive_s;
    *exclusive_s = totals.exclusive_s;
}
