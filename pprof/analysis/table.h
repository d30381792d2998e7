/* What an analysis produces: typed rows, which pass to a renderer one block at a time. */
#ifndef PPROF_ANALYSIS_TABLE_H
#define PPROF_ANALYSIS_TABLE_H

#include "pprof/analysis/query.h"
#include "pprof/util/wire.h"

/* How text shows a column. CSV and JSON print the cell as it is. */
enum unit {
    UNIT_TEXT,
    UNIT_PROSE,  /* wraps rather than being cut; only for the label */
    UNIT_NUMBER, /* bare digits, as for a rank */
    UNIT_COUNT,
    UNIT_SECONDS,
    UNIT_BYTES,
    UNIT_BANDWIDTH,
    UNIT_SHARE, /* 0 to 1 */
    UNIT_BAR,   /* 0 to 1 */
    UNIT_RATIO,
    UNIT_VALUE,  /* of any size */
    UNIT_AMOUNT, /* with a prefix, as in 12.3 M */
    UNIT_TAU_PERCENT,
    UNIT_TAU_CLOCK,
    UNIT_TAU_MILLISECONDS,
    UNIT_TAU_MICROSECONDS,
};

/* Where text is short of room, the columns with the highest value go first. */
enum spare {
    SPARE_NEVER,
    SPARE_LAST,
    SPARE_COUNTER,
    SPARE_INCLUSIVE_COUNTER,
    SPARE_USEFUL,
    SPARE_DETAIL,
    SPARE_EXTRA,
};

struct column {
    const char *name;  /* in CSV and JSON; NULL leaves the column out of them */
    const char *title; /* in text, on one or two lines; NULL leaves the column out of it */
    enum unit unit;
    enum spare spare;
    const char *sort_key; /* another name for --sort */
    bool ascending;       /* texts always are */
    bool label;           /* says what a row is; text puts it last, where it can be long */
    bool names_timer;     /* or a path to one, so that the row is marked if that was throttled */
    unsigned width;       /* in text, where there is room */
};

#define COLUMN(name_, title_, ...)                                                                 \
    {                                                                                              \
        .name = (name_), .title = (title_), .unit = __VA_ARGS__                                    \
    }

struct path {
    const struct path *parent;
    const char *name;
    size_t depth; /* 0 without a parent */
};

enum cell_kind {
    CELL_EMPTY,
    CELL_TEXT,
    CELL_PATH,
    CELL_COUNT,
    CELL_INTEGER,
    CELL_REAL
};

struct cell {
    enum cell_kind kind;
    union {
        const char *text;
        const struct path *path;
        uint64_t count;
        int64_t integer;
        double real;
    };
};

#define EMPTY_CELL ((struct cell){.kind = CELL_EMPTY})

/* Empty for NULL. The text must last until the block is flushed. */
struct cell text_cell(const char *text);
struct cell count_cell(uint64_t count);
struct cell integer_cell(int64_t integer);
struct cell real_cell(double real);

/* Empty if the divisor is 0. */
struct cell ratio_cell(double dividend, double divisor);
double cell_number(const struct cell *cell);

enum table_style {
    STYLE_PLAIN,
    STYLE_HEADLESS,
    STYLE_TAU
};

#define THROTTLED_MARK " [throttled]"

struct throttling {
    bool applies;     /* the run has automatic timers */
    struct map names; /* of those that were switched off on some rank */
};

struct table {
    struct sink *sink;
    const struct query *query;
    const struct throttling *throttling; /* or NULL */
    bool marks_throttled;                /* in its last column, which table_put() fills */
    enum table_style style;
    bool upward_paths; /* paths lead from a callee to its callers */
    LIST(struct column) columns;
    LIST(struct cell) cells; /* of the current block, row after row */
    size_t sort_column;
    bool sorted;      /* whether a flush sorts */
    size_t limit;     /* rows that a flush keeps; 0 for all */
    size_t rows_out;  /* in earlier blocks */
    struct pool pool; /* for texts; emptied by each flush */
};

/* A square of values, for renderers that can draw one. */
struct matrix {
    const char *heading;
    size_t side;
    uint32_t ranks_per_cell;
    const double *values; /* a row for each sender; negative where nothing was sent */
    enum unit unit;
};

/* Lets other threads and processes render some of a table's blocks, as fragments. */
struct fragment_methods {
    void (*describe)(const struct sink *sink, struct buffer *out);
    /* `sink` may be another process's, of the same format. */
    struct sink *(*open)(const struct sink *sink, struct cursor description,
                         struct messages *messages);
    void (*close)(struct sink *fragment, struct buffer *out);
    /* False, with nothing written, if the fragment was too large to keep. */
    bool (*splice)(struct sink *sink, const struct table *table, struct cursor fragment);
};

struct strips;

/* A renderer. It gets the blocks of a table in order, and then its end. */
struct sink {
    void (*block)(struct sink *sink, const struct table *table, const char *heading);
    void (*end)(struct sink *sink, const struct table *table);
    void (*matrix)(struct sink *sink, const struct matrix *matrix);
    void (*strips)(struct sink *sink, const struct strips *strips); /* or NULL */
    /* Lines that are safe on a terminal, to be copied from it, and so never cut. Or NULL. */
    void (*verbatim)(struct sink *sink, const char *heading, const char *lines);
    size_t width;       /* of a line; 0 for no limit */
    bool unicode;       /* beyond ASCII, for pictures */
    bool for_people;    /* takes any number of tables, and matrices */
    size_t matrix_side; /* the most that fit */
    /* Either may be NULL. */
    bool (*is_closed)(const struct sink *sink); /* so that making more rows is pointless */
    const struct fragment_methods *fragments;
};

static inline bool sink_is_closed(const struct sink *sink)
{
    return sink->is_closed && sink->is_closed(sink);
}

void table_add_columns(struct table *table, const struct column *columns, size_t count);

/* Call once all columns are there. Takes the order from the query, or else from `usual`; NULL keeps
 * rows as they come. If there is no such column, fails with an error and frees the table. */
bool table_choose_order(struct table *table, const char *usual, struct messages *messages);

/* After the last column is added. table_choose_order() does this too. */
void table_mark_throttled(struct table *table);
bool throttling_has(const struct throttling *throttling, const char *name);

bool table_is_sorted_by(const struct table *table, const char *key);

/* Adds cells to the current row. A row ends when it has a cell for each column. */
void table_put(struct table *table, const struct cell *cells, size_t count);
#define TABLE_PUT(table, ...)                                                                      \
    table_put(table, (const struct cell[]){__VA_ARGS__},                                           \
              sizeof((const struct cell[]){__VA_ARGS__}) / sizeof(struct cell))

static inline size_t table_rows(const struct table *table)
{
    return table->cells.count / table->columns.count;
}

static inline const struct cell *table_cell(const struct table *table, size_t row, size_t column)
{
    return &table->cells.items[row * table->columns.count + column];
}

/* Negative if a row with the first cell in its sort column belongs before one with the second. */
int table_compare(const struct table *table, const struct cell *first, const struct cell *second);

/* Sorts the block and drops the rows past the limit. */
void table_trim(struct table *table);

/* Trims the block and hands it over, under a heading for people or NULL. */
void table_flush(struct table *table, const char *heading);

/* Flushes what is left, ends the table and frees it. Returns the number of rows in all. */
size_t table_finish(struct table *table);

#endif
