#include "lib/base/quantities.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/clock.h"

#define MOST_DIGITS 18
#define SIZES(letter, bits)                                                                        \
    {letter, UINT64_C(1) << (bits)}, {letter "B", UINT64_C(1) << (bits)},                          \
    {                                                                                              \
        letter "iB", UINT64_C(1) << (bits)                                                         \
    }

/* Formatting takes the first that divides the value. */
const struct unit_name duration_units[] = {
    {"s", SECOND},     {"ms", 1000000},      {"us", 1000},         {"ns", 1}, {"", SECOND},
    {"\u00b5s", 1000}, {"min", 60 * SECOND}, {"h", 3600 * SECOND}, {0}};
const struct unit_name size_units[] = {
    SIZES("T", 40), SIZES("G", 30), SIZES("M", 20), SIZES("K", 10), {"", 1}, {"B", 1}, {0}};

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* Integers only, since the program may trap inexact floating-point results. */
bool quantity_parse(const char *text, const struct unit_name *units, uint64_t *value)
{
    unsigned __int128 number = 0;
    int digits = 0;
    long exponent = 0;
    for (bool in_fraction = false; is_digit(*text) || (*text == '.' && !in_fraction); text++) {
        if (*text == '.') {
            in_fraction = true;
            continue;
        }
        number = 10 * number + (unsigned)(*text - '0');
        digits++;
        exponent -= in_fraction;
    }
    if ((*text == 'e' || *text == 'E') && is_digit(text[1 + (text[1] == '-' || text[1] == '+')])) {
        char *rest;
        long given = strtol(text + 1, &rest, 10);
        if (given < -MOST_DIGITS || given > MOST_DIGITS)
            return false;
        exponent += given;
        text = rest;
    }
    text += strspn(text, " ");
    while (units->name && strcasecmp(text, units->name) != 0)
        units++;
    if (digits == 0 || digits > MOST_DIGITS || !units->name)
        return false;
    number *= units->worth;
    for (; exponent < 0; exponent++)
        number /= 10;
    for (; exponent > 0 && number <= INT64_MAX; exponent--)
        number *= 10;
    if (number <= INT64_MAX)
        *value = (uint64_t)number;
    return number <= INT64_MAX;
}

void quantity_format(struct buffer *text, const struct unit_name *units, uint64_t value)
{
    while (value % units->worth != 0)
        units++;
    buffer_printf(text, "%" PRIu64 "%s", value / units->worth, value ? units->name : "");
}

static bool take_rank(const char **list, unsigned long *rank)
{
    char *rest;
    *list += strspn(*list, " ");
    if (!is_digit(**list))
        return false;
    *rank = strtoul(*list, &rest, 10);
    *list = rest + strspn(rest, " ");
    return true;
}

int rank_list_has(const char *list, int rank)
{
    int has = 0;
    for (; *list; list += *list == ',') {
        unsigned long first, last;
        if (!take_rank(&list, &first))
            return -1;
        last = first;
        if (*list == '-') {
            list++;
            if (!take_rank(&list, &last))
                return -1;
        }
        if (last < first || (*list && *list != ','))
            return -1;
        has |= first <= (unsigned long)rank && (unsigned long)rank <= last;
    }
    return has;
}
