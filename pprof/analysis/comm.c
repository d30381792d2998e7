/* Point-to-point messages, grouped by pair of ranks or in another way. */
#include <inttypes.h>

#include "pprof/analysis/pass.h"
#include "pprof/analysis/reports.h"
#include "pprof/analysis/traffic.h"
#include "pprof/util/units.h"

#define PAIRS_FOR_PEOPLE 20
#define UNKNOWN (-1)

static const struct column traffic_columns[] = {
    COLUMN("messages", "Messages", UNIT_COUNT, .sort_key = "calls"),
    COLUMN("bytes", "Bytes", UNIT_BYTES),
    COLUMN("min_bytes", "Shortest", UNIT_BYTES, .spare = SPARE_USEFUL),
    COLUMN("mean_bytes", "Mean", UNIT_BYTES, .spare = SPARE_LAST),
    COLUMN("max_bytes", "Longest", UNIT_BYTES, .spare = SPARE_USEFUL),
};

struct group_key {
    int64_t first, second;
};

struct comm_report {
    struct study *study;
    struct table table;
    struct map groups;        /* struct group_key to struct traffic */
    struct map communicators; /* identity to struct communicator */
    size_t group_count;
};

static void put_traffic(struct table *table, const struct traffic *traffic)
{
    TABLE_PUT(table, count_cell(traffic->messages), count_cell(traffic->bytes),
              count_cell(traffic->shortest),
              ratio_cell((double)traffic->bytes, (double)traffic->messages),
              count_cell(traffic->longest));
}

/* A way of grouping has columns before those of the traffic, and may have some after them. */
struct grouping {
    const char *word, *heading, *order;
    struct column before[2], after[3];
    struct group_key (*key)(struct comm_report *report, const struct profile *profile,
                            const struct flow *flow);
    void (*put)(struct comm_report *report, struct group_key key, const struct traffic *traffic);
};

static struct group_key pair_key(struct comm_report *report, const struct profile *profile,
                                 const struct flow *flow)
{
    if (flow->destination == PEER_OUTSIDE_JOB)
        messages_add(report->study->messages, SEVERITY_NOTE,
                     "destination -1 stands for the processes of other jobs");
    return (struct group_key){profile->rank, flow->destination};
}

static void put_pair(struct comm_report *report, struct group_key key,
                     const struct traffic *traffic)
{
    TABLE_PUT(&report->table, integer_cell(key.first), integer_cell(key.second));
    put_traffic(&report->table, traffic);
}

static struct group_key host_key(struct comm_report *report, const struct profile *profile,
                                 const struct flow *flow)
{
    return (struct group_key){profile->process.host,
                              run_host_of(&report->study->run, flow->destination)};
}

static void put_hosts(struct comm_report *report, struct group_key key,
                      const struct traffic *traffic)
{
    bool known = key.second != NO_INDEX;
    TABLE_PUT(&report->table, text_cell(study_host(report->study, (size_t)key.first)),
              text_cell(known ? study_host(report->study, (size_t)key.second) : "(unknown)"));
    put_traffic(&report->table, traffic);
    TABLE_PUT(&report->table,
              known ? text_cell(key.first == key.second ? "inside" : "between") : EMPTY_CELL);
}

static struct group_key size_key(struct comm_report *report, const struct profile *profile,
                                 const struct flow *flow)
{
    (void)profile;
    if (size_class(flow->traffic.shortest) != size_class(flow->traffic.longest)) {
        messages_add(report->study->messages, SEVERITY_NOTE,
                     "the row without a size has the messages of which only the range is known");
        return (struct group_key){.first = UNKNOWN};
    }
    return (struct group_key){.first = size_class(flow->traffic.longest)};
}

static void put_size(struct comm_report *report, struct group_key key,
                     const struct traffic *traffic)
{
    bool known = key.first != UNKNOWN;
    uint64_t from = key.first > 0 ? UINT64_C(1) << (key.first - 1) : 0;
    TABLE_PUT(&report->table, known ? count_cell(from) : EMPTY_CELL);
    put_traffic(&report->table, traffic);
    TABLE_PUT(&report->table, known ? count_cell(from ? from + (from - 1) : 0) : EMPTY_CELL);
}

static struct group_key tag_key(struct comm_report *report, const struct profile *profile,
                                const struct flow *flow)
{
    (void)profile;
    if (flow->tag == TAG_NOT_KEPT)
        messages_add(report->study->messages, SEVERITY_NOTE,
                     run_is_imported(&report->study->run)
                         ? "TAU records no tags, so all are shown as -1"
                         : "tag -1 stands for the messages whose tags were too many to keep");
    return (struct group_key){.first = flow->tag};
}

static void put_tag(struct comm_report *report, struct group_key key, const struct traffic *traffic)
{
    TABLE_PUT(&report->table, integer_cell(key.first));
    put_traffic(&report->table, traffic);
}

/* A communicator may have been named on only some of its members, even on ones that never send. */
static uint32_t merge_communicator(struct comm_report *report, const struct communicator *local)
{
    struct pool *pool = &report->study->pool;
    uint32_t index = map_index(&report->communicators, &local->identity, sizeof local->identity);
    struct communicator *merged = map_value(&report->communicators, index);
    if (!merged->name || (!*merged->name && *local->name)) {
        *merged = *local;
        merged->name = pool_copy(pool, local->name, strlen(local->name));
        merged->creator = pool_copy(pool, local->creator, strlen(local->creator));
    }
    return index;
}

static struct group_key communicator_key(struct comm_report *report, const struct profile *profile,
                                         const struct flow *flow)
{
    if (flow->communicator == NO_INDEX)
        return (struct group_key){.first = UNKNOWN};
    const struct communicator *local = &profile->communicators.items[flow->communicator];
    return (struct group_key){.first = merge_communicator(report, local)};
}

static void put_communicator(struct comm_report *report, struct group_key key,
                             const struct traffic *traffic)
{
    struct table *table = &report->table;
    const struct communicator *communicator =
        key.first == UNKNOWN ? NULL : map_value(&report->communicators, (size_t)key.first);
    TABLE_PUT(table, text_cell(communicator ? communicator_label(communicator, &table->pool)
                                            : "(not kept)"));
    put_traffic(table, traffic);
    if (communicator)
        TABLE_PUT(table, text_cell(pool_printf(&table->pool, "0x%" PRIx64, communicator->identity)),
                  count_cell(communicator->size), count_cell(communicator->remote_size));
    else
        TABLE_PUT(table, EMPTY_CELL, EMPTY_CELL, EMPTY_CELL);
}

static const struct grouping groupings[] = {
    {.word = "rank",
     .heading = "Point-to-point messages",
     .order = "dst",
     .before = {COLUMN("src", "From", UNIT_NUMBER, .ascending = true),
                COLUMN("dst", "To", UNIT_NUMBER, .ascending = true)},
     .key = pair_key,
     .put = put_pair},
    {.word = "host",
     .heading = "Point-to-point messages inside and between hosts",
     .order = "bytes",
     .before = {COLUMN("src", "From", UNIT_TEXT), COLUMN("dst", "To", UNIT_TEXT)},
     .after = {COLUMN("scope", "Scope", UNIT_TEXT, .spare = SPARE_LAST)},
     .key = host_key,
     .put = put_hosts},
    {.word = "size",
     .heading = "Point-to-point messages by length, in powers of two",
     .order = "size",
     .before = {COLUMN("size", "At least", UNIT_BYTES, .ascending = true)},
     .after = {COLUMN("size_to", NULL, UNIT_BYTES, .ascending = true)},
     .key = size_key,
     .put = put_size},
    {.word = "tag",
     .heading = "Point-to-point messages by tag",
     .order = "tag",
     .before = {COLUMN("tag", "Tag", UNIT_NUMBER, .ascending = true)},
     .key = tag_key,
     .put = put_tag},
    {.word = "comm",
     .heading = "Point-to-point messages by communicator",
     .order = "bytes",
     .before = {COLUMN("comm", "Communicator", UNIT_TEXT, .label = true)},
     .after = {COLUMN("identity", "Identity", UNIT_NUMBER, .spare = SPARE_LAST),
               COLUMN("ranks", "Ranks", UNIT_COUNT, .spare = SPARE_DETAIL),
               COLUMN("remote_ranks", NULL, UNIT_COUNT)},
     .key = communicator_key,
     .put = put_communicator},
};

static const struct grouping *choose_grouping(const char *word)
{
    for (size_t i = 0; word && i < COUNT_OF(groupings); i++)
        if (strcmp(word, groupings[i].word) == 0)
            return &groupings[i];
    return &groupings[0];
}

static void add_named_columns(struct table *table, const struct column *columns, size_t most)
{
    for (size_t i = 0; i < most && columns[i].name; i++)
        table_add_columns(table, &columns[i], 1);
}

static void add_rank(struct comm_report *report, const struct grouping *grouping,
                     const struct profile *profile)
{
    for (size_t i = 0; grouping->key == communicator_key && i < profile->communicators.count; i++)
        merge_communicator(report, &profile->communicators.items[i]);
    for (size_t i = 0; i < profile->flows.count; i++) {
        const struct flow *flow = &profile->flows.items[i];
        if (flow->traffic.messages == 0)
            continue;
        struct group_key key = grouping->key(report, profile, flow);
        traffic_add(map_get(&report->groups, &key, sizeof key), &flow->traffic);
    }
}

static void put_groups(struct comm_report *report, const struct grouping *grouping)
{
    for (size_t i = 0; i < report->groups.count; i++)
        grouping->put(report, *(const struct group_key *)map_key(&report->groups, i),
                      map_value(&report->groups, i));
    report->group_count += report->groups.count;
    map_clear(&report->groups);
}

static void add_pairs(void *state, const struct profile *profile)
{
    add_rank(state, choose_grouping(NULL), profile);
    put_groups(state, choose_grouping(NULL));
}

static bool pairs_stream(const struct table *table)
{
    return !table->limit && !table->query->sort;
}

/* Pairs can number the square of the ranks, so they leave rank by rank, or only the first stay. */
static void emit_pairs(void *state, const struct origin *origin)
{
    (void)origin;
    struct table *table = &((struct comm_report *)state)->table;
    if (pairs_stream(table))
        table_flush(table, NULL);
    else if (table->limit && table_rows(table) / 2 > table->limit)
        table_trim(table);
}

static void list_pairs(struct comm_report *report, const struct grouping *grouping)
{
    struct study *study = report->study;
    struct table *table = &report->table;
    bool for_people = study->sink->for_people;
    if (for_people) {
        traffic_draw_grid(study);
        table->limit = table->limit ? table->limit : PAIRS_FOR_PEOPLE;
    }
    const struct gatherer gatherer = {
        .add_rank = add_pairs, .emit = emit_pairs, .table = pairs_stream(table) ? table : NULL};
    study_gather(study, &gatherer, report);
    const char *heading = grouping->heading;
    if (for_people && report->group_count > table->limit)
        heading = pool_printf(&table->pool, "%zu of %s pairs (-n N shows more)", table->limit,
                              readable_count(report->group_count).text);
    table_flush(table, heading);
}

static void list_groups(struct comm_report *report, const struct grouping *grouping)
{
    if (grouping->key == host_key)
        study_read_remaining(report->study);
    size_t position = 0;
    for (const struct profile *profile; (profile = study_next(report->study, &position));)
        add_rank(report, grouping, profile);
    put_groups(report, grouping);
    table_flush(&report->table, grouping->heading);
}

bool report_comm(struct study *study)
{
    const struct grouping *grouping = choose_grouping(study->query->by);
    struct comm_report report = {
        .study = study,
        .table = study_table(study, NULL, 0),
        .groups.value_size = sizeof(struct traffic),
        .communicators.value_size = sizeof(struct communicator),
    };
    add_named_columns(&report.table, grouping->before, COUNT_OF(grouping->before));
    table_add_columns(&report.table, traffic_columns, COUNT_OF(traffic_columns));
    add_named_columns(&report.table, grouping->after, COUNT_OF(grouping->after));
    bool pairs = grouping->key == pair_key;
    bool heaviest_first = pairs && (study->sink->for_people || study->query->limit);
    if (!table_choose_order(&report.table, heaviest_first ? "bytes" : grouping->order,
                            study->messages))
        return false;

    if (pairs)
        list_pairs(&report, grouping);
    else
        list_groups(&report, grouping);
    if (study_finish_empty(study, &report.table))
        messages_add(study->messages, SEVERITY_NOTE, "no point-to-point messages were recorded; %s",
                     run_is_imported(&study->run) ? "TAU records them with TAU_COMM_MATRIX=1"
                                                  : "`pprof mpi` has the collectives");
    map_clear(&report.communicators);
    return true;
}
