/* A flat profile of all that ran within each phase. */
#include <stdlib.h>

#include "pprof/analysis/counters.h"
#include "pprof/analysis/group_filter.h"
#include "pprof/analysis/reports.h"

static const struct column columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("thread", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("phase", NULL, UNIT_TEXT),
    COLUMN("name", "Name", UNIT_TEXT, .label = true, .names_timer = true),
    COLUMN("calls", "Calls", UNIT_COUNT),
    COLUMN("excl_s", "Exclusive", UNIT_SECONDS),
    COLUMN("incl_s", "Inclusive", UNIT_SECONDS),
};

static const struct column last_columns[] = {
    COLUMN("group", NULL, UNIT_TEXT),
    COLUMN("share", "Excl.%", UNIT_SHARE, .spare = SPARE_USEFUL),
    COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_DETAIL),
};

struct phase {
    LIST(uint32_t) rows;
    double seconds;
};

struct row_key {
    uint32_t phase, timer; /* both are names */
};

struct phases_report {
    struct study *study;
    struct table table;
    struct counter_columns counters;
    struct map phases; /* a name to struct phase, in order of first appearance */
    struct map rows;   /* struct row_key; numbered like the tallies */
    struct tallies tallies;
};

static struct phase *phase_called(struct phases_report *report, uint32_t name)
{
    return map_get(&report->phases, &name, sizeof name);
}

static uint32_t row_for(struct phases_report *report, struct row_key key)
{
    size_t known = report->rows.count;
    uint32_t row = map_index(&report->rows, &key, sizeof key);
    if (row == known) {
        struct phase *phase = phase_called(report, key.phase);
        LIST_APPEND(phase->rows, row);
    }
    return row;
}

/* The nearest ancestor with the node's name, or else the root. */
static uint32_t namesake_above(const struct node *nodes, uint32_t node)
{
    uint32_t above = nodes[node].outermost ? 0 : nodes[node].parent;
    while (above != 0 && nodes[above].name != nodes[node].name)
        above = nodes[above].parent;
    return above;
}

static void add_thread(void *state, const struct profile *profile, const struct thread *thread)
{
    struct phases_report *report = state;
    thread = thread_call_tree(thread);
    const struct node *nodes = thread->nodes;
    /* For each node, the innermost phase at or above it; 0 for none. */
    uint32_t *phase_of = allocate(thread->node_count, sizeof *phase_of);
    for (uint32_t i = 1; i < thread->node_count; i++) {
        const struct node *node = &nodes[i];
        if (!node->visible)
            continue;
        bool opens_phase = node->outermost && study_name(report->study, node->name)->is_phase;
        if (opens_phase && !node->assumed)
            phase_called(report, node->name)->seconds += profile_seconds(profile, node->ticks);
        phase_of[i] = opens_phase ? i : phase_of[node->parent];
        if (!phase_of[i] || node->assumed || !group_filter_keeps(report->study, node->name))
            continue;

        /* Ancestors have lower numbers, so this tells whether the recursion lies in the phase. */
        uint32_t namesake = namesake_above(nodes, i);
        for (uint32_t phase = phase_of[i]; phase; phase = phase_of[nodes[phase].parent]) {
            uint32_t row = row_for(report, (struct row_key){nodes[phase].name, node->name});
            tallies_add_node(&report->tallies, row, profile, thread, i,
                             flat_parts(namesake < phase));
        }
    }
    free(phase_of);
}

static void encode(void *state, struct buffer *out)
{
    const struct phases_report *report = state;
    encode_uint(out, report->phases.count);
    for (size_t i = 0; i < report->phases.count; i++) {
        encode_uint(out, *(const uint32_t *)map_key(&report->phases, i));
        encode_real(out, ((const struct phase *)map_value(&report->phases, i))->seconds);
    }
    encode_uint(out, report->rows.count);
    for (size_t i = 0; i < report->rows.count; i++)
        buffer_append(out, map_key(&report->rows, i), sizeof(struct row_key));
    tallies_encode(&report->tallies, out);
}

static void merge(void *state, struct cursor *in, const struct renumbering *numbers)
{
    struct phases_report *report = state;
    const uint32_t *names = numbers->names.items;
    for (size_t left = decode_count(in); left > 0; left--) {
        struct phase *phase = phase_called(report, names[decode_uint(in)]);
        phase->seconds += decode_real(in);
    }
    size_t count = decode_count(in);
    uint32_t *row_of = allocate(count, sizeof *row_of);
    for (size_t i = 0; i < count; i++) {
        struct row_key key;
        WIRE_TAKE(in, key);
        row_of[i] = row_for(report, (struct row_key){names[key.phase], names[key.timer]});
    }
    tallies_merge(&report->tallies, in, row_of, numbers);
    free(row_of);
}

static void clear(struct phases_report *report)
{
    for (size_t i = 0; i < report->phases.count; i++)
        free(((struct phase *)map_value(&report->phases, i))->rows.items);
    map_clear(&report->phases);
    map_clear(&report->rows);
    tallies_clear(&report->tallies);
}

static void emit_phase(struct phases_report *report, const struct origin *origin,
                       const char *phase_name, const struct phase *phase)
{
    struct table *table = &report->table;
    for (size_t i = 0; i < phase->rows.count; i++) {
        uint32_t row = phase->rows.items[i];
        const struct row_key *key = map_key(&report->rows, row);
        const struct name *name = study_name(report->study, key->timer);
        const struct tally *tally = &report->tallies.rows.items[row];
        struct cell share = ratio_cell(tally->exclusive_s, phase->seconds);
        TABLE_PUT(table, origin->rank, origin->thread, text_cell(phase_name), text_cell(name->text),
                  count_cell(tally->calls), real_cell(tally->exclusive_s),
                  real_cell(tally->inclusive_s));
        counter_columns_put(&report->counters, table, &report->tallies, row, 1);
        TABLE_PUT(table, text_cell(name->group), share, share);
    }
    table_flush(table, pool_printf(&table->pool, "%s: %s", origin->heading, phase_name));
}

static void emit(void *state, const struct origin *origin)
{
    struct phases_report *report = state;
    for (size_t i = 0; i < report->phases.count; i++) {
        const uint32_t *name = map_key(&report->phases, i);
        emit_phase(report, origin, study_name(report->study, *name)->text,
                   map_value(&report->phases, i));
    }
    clear(report);
}

static bool has_phases(const struct study *study)
{
    for (size_t i = 0; i < study->run.catalog.names.count; i++)
        if (study_name(study, i)->is_phase)
            return true;
    return false;
}

bool report_phases(struct study *study)
{
    struct phases_report report = {
        .study = study,
        .table = study_table(study, columns, COUNT_OF(columns)),
        .phases.value_size = sizeof(struct phase),
    };
    counter_columns_add(&report.counters, study, &report.table);
    table_add_columns(&report.table, last_columns, COUNT_OF(last_columns));
    if (!table_choose_order(&report.table, "excl_s", study->messages))
        return false;
    const struct gatherer gatherer = {.add_thread = add_thread,
                                      .emit = emit,
                                      .table = &report.table,
                                      .encode = encode,
                                      .merge = merge};
    study_gather(study, &gatherer, &report);
    clear(&report);
    tallies_free(&report.tallies);
    if (study_finish_empty(study, &report.table) && !has_phases(study))
        messages_add(study->messages, SEVERITY_NOTE,
                     "no phases were recorded; a phase is a timer in the group " GROUP_PHASE);
    return true;
}
