/* The table of `pprof diff`. */
#include <ctype.h>
#include <math.h>

#include "pprof/compare/comparison.h"
#include "pprof/compare/for_people.h"
#include "pprof/compare/statistics.h"

#define MOST_ROWS_UNASKED 25
#define LEVELS_IN_A_LABEL 6

const char *comparison_label(const struct comparison *comparison, size_t index, struct pool *pool)
{
    const struct row *row = rows_at(&comparison->rows, index);
    const char *label = row->name;
    for (size_t level = 1; row->parent != NO_INDEX; level++) {
        if (level == LEVELS_IN_A_LABEL)
            return pool_printf(pool, "... => %s", label);
        row = rows_at(&comparison->rows, row->parent);
        if (row->parent != NO_INDEX || strcmp(row->name, ROOT_NAME) != 0)
            label = pool_printf(pool, "%s => %s", row->name, label);
    }
    return label;
}

static void add_columns(struct table *table, const struct metric *metric, struct pool *pool)
{
    const char *suffix = metric_suffix(metric);
    const struct column columns[] = {
        COLUMN("name", "Name", UNIT_TEXT, .label = true, .names_timer = true),
        COLUMN(pool_printf(pool, "a%s", suffix), "A", UNIT_VALUE, .sort_key = "a"),
        COLUMN(pool_printf(pool, "b%s", suffix), "B", UNIT_VALUE, .sort_key = "b"),
        COLUMN(pool_printf(pool, "change%s", suffix), NULL, UNIT_VALUE, .sort_key = "change"),
        COLUMN(NULL, "Change", UNIT_VALUE),
        COLUMN("ratio", "B/A", UNIT_RATIO),
        COLUMN("only_in", "Only\nin", UNIT_TEXT, .spare = SPARE_DETAIL),
        COLUMN(pool_printf(pool, "a_stddev%s", suffix), "Std. dev.\nof A", UNIT_VALUE,
               .spare = SPARE_EXTRA),
        COLUMN(pool_printf(pool, "b_stddev%s", suffix), "Std. dev.\nof B", UNIT_VALUE,
               .spare = SPARE_EXTRA),
        COLUMN("p_value", NULL, UNIT_VALUE, .ascending = true),
        COLUMN(NULL, "p", UNIT_VALUE, .spare = SPARE_USEFUL),
        COLUMN("verdict", "Verdict", UNIT_TEXT),
        COLUMN("gate", "Gate", UNIT_TEXT),
        {.sort_key = "size"},
    };
    table_add_columns(table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].name && table->columns.items[i].unit == UNIT_VALUE)
            table->columns.items[i].unit = metric->unit;
}

static struct cell deviation_cell(const struct spread *side)
{
    return side->count > 1 ? real_cell(sqrt(sample_variance(side))) : EMPTY_CELL;
}

static void put_change(struct table *table, const struct comparison *comparison, size_t row,
                       struct cell name)
{
    const struct metric *metric = &comparison->metric;
    const struct change *change = &comparison->changes.items[row];
    double a = change->sides[0].mean, b = change->sides[1].mean;
    const char *signed_change =
        pool_printf(&table->pool, "%s%s", b > a ? "+" : "", metric_readable(metric, b - a).text);
    const char *only_in =
        table->sink->for_people ? (change->is_in[0] ? "A" : "B") : (change->is_in[0] ? "a" : "b");
    TABLE_PUT(table, name, metric_cell(metric, a), metric_cell(metric, b),
              metric_cell(metric, b - a), text_cell(signed_change), ratio_cell(b, a),
              text_cell(change->is_in[0] == change->is_in[1] ? NULL : only_in),
              deviation_cell(&change->sides[0]), deviation_cell(&change->sides[1]));
    if (comparison_has_repeats(comparison))
        TABLE_PUT(table, real_cell(change->p_value),
                  text_cell(pool_printf(&table->pool, "%.2g", change->p_value)),
                  text_cell(change_is_noise(comparison, change) ? "noise"
                            : b > a                             ? "more"
                                                                : "less"));
    else
        TABLE_PUT(table, EMPTY_CELL, EMPTY_CELL, EMPTY_CELL);
    TABLE_PUT(table, text_cell(change->fails ? "failed" : NULL), real_cell(fabs(b - a)));
}

static const char *side_text(const struct comparison *comparison, size_t index, struct pool *pool)
{
    const struct side *side = &comparison->sides[index];
    const struct side_facts *facts = &comparison->facts[index];
    const struct rank_set *ranks =
        side->ranks.ranges.count ? &side->ranks : &comparison->query->ranks;
    size_t others = facts->run_count - 1;
    return pool_printf(
        pool, "%s%s, %s", side->folders.list.items[0],
        others ? pool_printf(pool, " and %zu more run%s", others, plural(others)) : "",
        ranks->ranges.count
            ? rank_set_phrase(ranks, pool)
            : pool_printf(pool, "%zu rank%s", facts->most_ranks, plural(facts->most_ranks)));
}

static void introduce(const struct comparison *comparison, struct sink *sink)
{
    struct table table = introduction_table(sink, comparison->query);
    struct pool *pool = &table.pool;
    const struct change *total = &comparison->changes.items[ROW_TOTAL];
    double a = total->sides[0].mean, b = total->sides[1].mean;
    const char *growth =
        a > 0 ? pool_printf(pool, " (%s%s%s)", b > a ? "+" : "", readable_share(b / a - 1).text,
                            change_is_noise(comparison, total) ? ", within the noise" : "")
              : "";
    TABLE_PUT(&table, text_cell("A"), text_cell(side_text(comparison, 0, pool)));
    TABLE_PUT(&table, text_cell("B"), text_cell(side_text(comparison, 1, pool)));
    TABLE_PUT(&table, text_cell("Total"),
              text_cell(pool_printf(pool, "%s in A, %s in B%s",
                                    metric_readable(&comparison->metric, a).text,
                                    metric_readable(&comparison->metric, b).text, growth)));
    table_finish(&table);
}

/* Without them, a change in bytes would hide among all the timers that send nothing. */
static bool is_shown(const struct comparison *comparison, const struct change *change)
{
    return comparison->metric.unit != UNIT_BYTES || change->sides[0].sum || change->sides[1].sum;
}

static void put_changes(struct table *table, const struct comparison *comparison, struct pool *pool)
{
    bool has_paths = is_by(comparison->query, "path") && !table->sink->for_people;
    struct path *paths = pool_allocate(pool, comparison->changes.count, sizeof *paths);
    for (size_t i = FIRST_ROW; i < comparison->changes.count; i++) {
        const struct row *row = rows_at(&comparison->rows, i);
        paths[i].name = row->name;
        if (row->parent != NO_INDEX)
            paths[i] = (struct path){&paths[row->parent], row->name, paths[row->parent].depth + 1};
        if (is_shown(comparison, &comparison->changes.items[i]))
            put_change(table, comparison, i,
                       has_paths ? (struct cell){.kind = CELL_PATH, .path = &paths[i]}
                                 : text_cell(comparison_label(comparison, i, &table->pool)));
    }
}

bool comparison_report(const struct comparison *comparison, struct sink *sink)
{
    const struct query *query = comparison->query;
    struct pool pool = {0};
    struct table table = {.sink = sink, .query = query, .throttling = &comparison->throttling};
    add_columns(&table, &comparison->metric, &pool);
    bool ordered = table_choose_order(&table, "size", comparison->messages);
    if (ordered) {
        if (sink->for_people)
            introduce(comparison, sink);
        put_changes(&table, comparison, &pool);
        shorten_for_people(&table, MOST_ROWS_UNASKED, comparison->messages);
        const char *phrase = comparison->metric.phrase, *statistic = query->comparison.statistic;
        table_flush(&table,
                    pool_printf(&pool, "%c%s, %s over ranks", toupper((unsigned char)*phrase),
                                phrase + 1, statistic ? statistic : "mean"));
        if (table_finish(&table) == 0)
            messages_add(comparison->messages, SEVERITY_NOTE, "neither side has any %s", phrase);
    }
    pool_free(&pool);
    return ordered;
}
