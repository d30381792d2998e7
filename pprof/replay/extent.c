#include "pprof/replay/extent.h"

void extent_add(struct extent *extent, const struct operation *member)
{
    if (!extent->members || member->enter < extent->first_enter)
        extent->first_enter = member->enter;
    if (!extent->members || member->enter > extent->last_enter ||
        (member->enter == extent->last_enter && member->thread < extent->last_thread)) {
        extent->last_enter = member->enter;
        extent->last_thread = member->thread;
    }
    if (member->flags & OPERATION_ENDED) {
        if (extent->members == extent->open || member->exit < extent->first_exit)
            extent->first_exit = member->exit;
        if (member->exit > extent->last_exit)
            extent->last_exit = member->exit;
    } else {
        extent->open++;
    }
    extent->members++;
}

void extent_add_columns(struct table *table)
{
    static const struct column columns[] = {
        COLUMN("ranks", "Ranks", UNIT_COUNT, .spare = SPARE_DETAIL),
        COLUMN("first_enter_s", NULL, UNIT_SECONDS, .ascending = true),
        COLUMN("last_enter_s", NULL, UNIT_SECONDS, .ascending = true),
        COLUMN("first_exit_s", NULL, UNIT_SECONDS, .ascending = true),
        COLUMN("last_exit_s", NULL, UNIT_SECONDS, .ascending = true),
        COLUMN("global_s", "First in to\nlast out", UNIT_SECONDS),
        COLUMN("spread_s", "First in to\nlast in", UNIT_SECONDS, .spare = SPARE_LAST),
        COLUMN("last_rank", "Last\nin", UNIT_NUMBER, .ascending = true, .spare = SPARE_LAST),
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

void extent_put(const struct inspection *inspection, struct table *table,
                const struct extent *extent)
{
    if (!extent) {
        TABLE_PUT(table, EMPTY_CELL, EMPTY_CELL, EMPTY_CELL, EMPTY_CELL, EMPTY_CELL, EMPTY_CELL,
                  EMPTY_CELL, EMPTY_CELL);
        return;
    }
    TABLE_PUT(table, count_cell(extent->members), time_cell(extent->first_enter),
              time_cell(extent->last_enter),
              extent->open < extent->members ? time_cell(extent->first_exit) : EMPTY_CELL,
              extent->open ? EMPTY_CELL : time_cell(extent->last_exit),
              extent->open ? EMPTY_CELL : time_cell(extent->last_exit - extent->first_enter),
              time_cell(extent->last_enter - extent->first_enter),
              count_cell(inspected_thread(inspection, extent->last_thread)->rank));
}

void member_add_columns(struct table *table)
{
    static const struct column columns[] = {
        COLUMN("enter_s", NULL, UNIT_SECONDS, .ascending = true),
        COLUMN("exit_s", NULL, UNIT_SECONDS, .ascending = true),
        COLUMN("time_s", "Own\ntime", UNIT_SECONDS),
    };
    table_add_columns(table, columns, COUNT_OF(columns));
}

void member_put(struct table *table, const struct operation *member)
{
    bool ended = member->flags & OPERATION_ENDED;
    TABLE_PUT(table, time_cell(member->enter), ended ? time_cell(member->exit) : EMPTY_CELL,
              ended ? time_cell(member->exit - member->enter) : EMPTY_CELL);
}
