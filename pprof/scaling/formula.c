#include "pprof/scaling/formula.h"

#include <math.h>

void formula_add(struct formula *formula, struct summand summand)
{
    for (size_t i = 0; i < formula->summands.count; i++)
        if (formula->summands.items[i].term == summand.term) {
            formula->summands.items[i].coefficient += summand.coefficient;
            return;
        }
    LIST_APPEND(formula->summands, summand);
}

static double value_of(struct summand summand, const struct terms *terms, const struct point *point)
{
    return summand.coefficient * term_value(terms, summand.term, point);
}

double formula_value(const struct formula *formula, const struct terms *terms,
                     const struct point *point)
{
    double sum = 0;
    for (size_t i = 0; i < formula->summands.count; i++)
        sum += value_of(formula->summands.items[i], terms, point);
    return sum;
}

void formula_order(struct formula *formula, const struct terms *terms, const struct point *point)
{
    struct summand *summands = formula->summands.items;
    for (size_t i = 1; i < formula->summands.count; i++) {
        struct summand moved = summands[i];
        size_t at = i;
        for (; at && value_of(summands[at - 1], terms, point) < value_of(moved, terms, point); at--)
            summands[at] = summands[at - 1];
        summands[at] = moved;
    }
}

const char *formula_text(const struct formula *formula, const struct terms *terms, int digits,
                         struct pool *pool)
{
    struct buffer text = {0};
    for (size_t i = 0; i < formula->summands.count; i++) {
        struct summand summand = formula->summands.items[i];
        if (i)
            buffer_append_text(&text, summand.coefficient < 0 ? " - " : " + ");
        double shown = i ? fabs(summand.coefficient) : summand.coefficient;
        bool is_plainer_whole = fabs(shown) >= pow(10, digits) - 1 && fabs(shown) < 1e7;
        term_append(&text, terms, summand.term,
                    is_plainer_whole ? pool_printf(pool, "%.0f", shown)
                                     : pool_printf(pool, "%.*g", digits, shown));
    }
    return formula->summands.count ? pool_take_text(pool, &text) : "0";
}

const char *formula_leading_term(const struct formula *formula, const struct terms *terms,
                                 struct pool *pool)
{
    if (formula->summands.count == 0)
        return NULL;
    struct buffer text = {0};
    term_append(&text, terms, formula->summands.items[0].term, NULL);
    return pool_take_text(pool, &text);
}
