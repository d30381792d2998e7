#include "pprof/scaling/terms.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_TERMS 600
#define HIGHEST_COST 9.0
#define NEVER (2 * HIGHEST_COST)
#define COST_OF_SHARING_OUT 0.2
#define LONGEST_EDGE 1024
#define FAVOUR_OF_CUBE 1.5

/* A power's cost for a size, for a size per rank, and for the number of ranks. Volumes give the
 * powers 1 and 3, their surfaces 2/3 and 2, and the borders of areas 1/2. */
static const struct power {
    int16_t twelfths;
    double of_size, per_rank, of_ranks;
} powers[] = {
    {0, 1, 2, 0},          {12, 1, 1, 1.3},         {24, 1.8, 3, 2.8},    {36, 2.2, NEVER, 4.5},
    {8, 2.6, 2.2, 4},      {6, 3, 2.6, 3},          {18, 3.2, 4, 4.5},    {4, 4, 4, 4},
    {16, 4.5, 5, 5},       {48, 4.5, NEVER, NEVER}, {3, 5.5, NEVER, 5.5}, {9, 5.5, NEVER, 5.5},
    {30, 5.5, NEVER, 5.5}, {-12, 3.5, NEVER, 1},    {-6, 5, NEVER, 2.8},  {-8, NEVER, NEVER, 2.8},
    {-4, NEVER, NEVER, 4}, {-24, 5, NEVER, 4.5},
};

static const double logarithm_costs[] = {0, 1.6, 4};

static bool is_ranks(const struct variables *variables, size_t variable)
{
    return variables->last_is_ranks && variable + 1 == variables->count;
}

/* A size that stays small is more likely the edge of a cube than the number of its cells. */
static bool may_be_edge(const struct variables *variables, size_t variable)
{
    return variables->largest[variable] <= LONGEST_EDGE;
}

static bool is_one(struct factor factor)
{
    return !factor.twelfths && !factor.logarithms;
}

static double cost_of(const struct variables *variables, size_t variable, const struct power *power,
                      struct factor factor)
{
    if (is_one(factor))
        return factor.per_rank ? NEVER : 0;
    double cost = logarithm_costs[factor.logarithms];
    if (is_ranks(variables, variable))
        return factor.per_rank ? NEVER : cost + power->of_ranks;
    if (may_be_edge(variables, variable) && factor.twelfths == 36)
        cost -= FAVOUR_OF_CUBE;
    if (!factor.per_rank)
        return cost + power->of_size;
    return variables->last_is_ranks ? cost + power->per_rank + COST_OF_SHARING_OUT : NEVER;
}

/* n^e / ranks^e is there as (n/ranks)^e, and only one factor may hold a power of the ranks. */
static bool is_spelt_otherwise(const struct terms *terms, const struct term *term)
{
    if (!terms->variables.last_is_ranks)
        return false;
    int of_ranks = term->factors[terms->variables.count - 1].twelfths;
    bool is_shared_out = of_ranks != 0;
    for (size_t i = 0; i + 1 < terms->variables.count; i++) {
        struct factor factor = term->factors[i];
        if ((factor.per_rank && is_shared_out) ||
            (of_ranks < 0 && factor.twelfths == -of_ranks && !factor.logarithms))
            return true;
        is_shared_out |= factor.per_rank;
    }
    return false;
}

static void multiply_by_variable(struct terms *terms, size_t variable)
{
    size_t count = terms->list.count;
    for (const struct power *power = powers; power < powers + COUNT_OF(powers); power++)
        for (size_t form = 0; form < 2 * COUNT_OF(logarithm_costs); form++) {
            struct factor factor = {power->twelfths, (uint8_t)(form / 2), form % 2};
            double cost = cost_of(&terms->variables, variable, power, factor);
            for (size_t i = 0; !is_one(factor) && i < count; i++) {
                struct term term = terms->list.items[i];
                term.factors[variable] = factor;
                term.cost += cost;
                if (term.cost <= HIGHEST_COST && !is_spelt_otherwise(terms, &term))
                    LIST_APPEND(terms->list, term);
            }
        }
}

static int cheapest_first(const void *first, const void *second)
{
    const struct term *a = first, *b = second;
    return a->cost != b->cost ? (a->cost > b->cost ? 1 : -1)
                              : memcmp(b->factors, a->factors, sizeof a->factors);
}

struct terms terms_for(const struct variables *variables)
{
    struct terms terms = {.variables = *variables};
    LIST_APPEND(terms.list, (struct term){0});
    for (size_t i = 0; i < variables->count; i++)
        multiply_by_variable(&terms, i);
    qsort(terms.list.items, terms.list.count, sizeof *terms.list.items, cheapest_first);
    if (terms.list.count > MOST_TERMS)
        terms.list.count = MOST_TERMS;
    return terms;
}

double term_value(const struct terms *terms, size_t term, const struct point *point)
{
    double value = 1;
    for (size_t i = 0; i < terms->variables.count; i++) {
        struct factor factor = terms->list.items[term].factors[i];
        double x =
            point->values[i] / (factor.per_rank ? point->values[terms->variables.count - 1] : 1);
        value *= pow(x, factor.twelfths / 12.0) * pow(log2(x), factor.logarithms);
    }
    return value;
}

bool term_grows(const struct terms *terms, size_t term)
{
    for (size_t i = 0; i < terms->variables.count; i++) {
        struct factor factor = terms->list.items[term].factors[i];
        if (factor.twelfths > 0 || (factor.twelfths == 0 && factor.logarithms))
            return true;
    }
    return false;
}

bool term_has_size(const struct terms *terms, size_t term)
{
    for (size_t i = 0; i < terms->variables.count; i++)
        if (!is_ranks(&terms->variables, i) && !is_one(terms->list.items[term].factors[i]))
            return true;
    return false;
}

static bool is_power_of_volume(const struct terms *terms, size_t variable, int twelfths)
{
    if (twelfths == 12)
        return !terms->is_edge[variable];
    return twelfths == 36 && may_be_edge(&terms->variables, variable);
}

void terms_learn_edges(struct terms *terms, size_t term)
{
    for (size_t i = 0; i < terms->variables.count; i++)
        terms->is_edge[i] |=
            may_be_edge(&terms->variables, i) && terms->list.items[term].factors[i].twelfths >= 24;
}

size_t term_of_surface(const struct terms *terms, size_t volume)
{
    struct term surface = terms->list.items[volume];
    for (size_t i = 0; i < terms->variables.count; i++) {
        int twelfths = surface.factors[i].twelfths;
        bool fits = is_ranks(&terms->variables, i) ? twelfths == -12
                                                   : is_power_of_volume(terms, i, twelfths);
        if (surface.factors[i].logarithms || (twelfths && !fits))
            return CONSTANT_TERM;
        surface.factors[i].twelfths = (int16_t)(twelfths * 2 / 3);
    }
    for (size_t term = 0; term < terms->list.count; term++)
        if (memcmp(terms->list.items[term].factors, surface.factors, sizeof surface.factors) == 0)
            return term;
    return CONSTANT_TERM;
}

static void append_exponent(struct buffer *out, int twelfths)
{
    int divisor = 12;
    while (12 % divisor || twelfths % divisor)
        divisor--;
    if (divisor < 12)
        buffer_printf(out, "^(%d/%d)", twelfths / divisor, 12 / divisor);
    else if (twelfths > 12)
        buffer_printf(out, "^%d", twelfths / 12);
}

void term_append(struct buffer *out, const struct terms *terms, size_t term,
                 const char *coefficient)
{
    size_t start = out->size;
    buffer_append_text(out, coefficient ? coefficient : "");
    for (size_t i = 0; i < terms->variables.count; i++) {
        struct factor factor = terms->list.items[term].factors[i];
        const char *name = terms->variables.names[i], *over = factor.per_rank ? "/ranks" : "";
        if (factor.twelfths < 0)
            buffer_printf(out, "%s / %s", out->size > start ? "" : "1", name);
        else if (factor.twelfths)
            buffer_printf(out, factor.per_rank && factor.twelfths != 12 ? "%s(%s%s)" : "%s%s%s",
                          out->size > start ? " * " : "", name, over);
        if (factor.twelfths)
            append_exponent(out, abs(factor.twelfths));
        if (factor.logarithms) {
            buffer_printf(out, "%slog2(%s%s)", out->size > start ? " * " : "", name, over);
            append_exponent(out, 12 * factor.logarithms);
        }
    }
    if (out->size == start)
        buffer_append_text(out, "constant");
}
