#include "pprof/compare/for_people.h"

struct table introduction_table(struct sink *sink, const struct query *query)
{
    static const struct column columns[] = {COLUMN(NULL, "", UNIT_TEXT),
                                            COLUMN(NULL, "", UNIT_PROSE, .label = true)};
    struct table table = {.sink = sink, .query = query, .style = STYLE_HEADLESS};
    table_add_columns(&table, columns, COUNT_OF(columns));
    return table;
}

void shorten_for_people(struct table *table, size_t most_rows, struct messages *messages)
{
    if (!table->sink->for_people || table->query->limit || table_rows(table) <= most_rows)
        return;
    table->limit = most_rows;
    messages_add(messages, SEVERITY_NOTE, "%zu rows are left out; -n N or --format csv gives more",
                 table_rows(table) - most_rows);
}
