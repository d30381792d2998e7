/* The call tree of each thread, depth first, with siblings in order. */
#include <stdlib.h>

#include "pprof/analysis/call_tree.h"
#include "pprof/analysis/counters.h"
#include "pprof/analysis/reports.h"
#include "pprof/util/order.h"

#define ROWS_IN_A_BLOCK 65536
#define USUAL_INVERTED_DEPTH 32

static const struct column columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("thread", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("path", "Call path", UNIT_TEXT, .label = true, .names_timer = true, .sort_key = "name"),
    COLUMN("calls", "Calls", UNIT_COUNT),
    COLUMN("excl_s", "Exclusive", UNIT_SECONDS),
    COLUMN("incl_s", "Inclusive", UNIT_SECONDS),
};

struct callpath {
    struct study *study;
    struct table table;
    struct counter_columns counters;
    struct call_tree tree, inverted;
};

struct twig {
    struct path path;
    struct cell sort_cell;
    uint32_t first_child, next_sibling;
};

/* One tree on its way out. The twigs are numbered like its branches. */
struct walk {
    struct callpath *report;
    const struct call_tree *tree;
    const struct origin *origin;
    struct twig *twigs;
};

static double share_of(const struct walk *walk, uint32_t branch)
{
    const struct tally *tally = &walk->tree->tallies.rows.items[branch];
    double seconds = walk->report->study->query->invert ? tally->exclusive_s : tally->inclusive_s;
    return walk->tree->root_s > 0 ? seconds / walk->tree->root_s : 0;
}

static void put_row(const struct walk *walk, uint32_t branch)
{
    struct callpath *report = walk->report;
    const struct tally *tally = &walk->tree->tallies.rows.items[branch];
    const struct name *name = study_name(report->study, call_tree_branch(walk->tree, branch)->name);
    struct cell path = {.kind = CELL_PATH, .path = &walk->twigs[branch].path};
    struct cell share = real_cell(share_of(walk, branch));
    TABLE_PUT(&report->table, walk->origin->rank, walk->origin->thread, path,
              count_cell(tally->calls), real_cell(tally->exclusive_s),
              real_cell(tally->inclusive_s));
    counter_columns_put(&report->counters, &report->table, &walk->tree->tallies, branch, 1);
    TABLE_PUT(&report->table, text_cell(name->group), share, share);
}

static void grow_twig(struct walk *walk, uint32_t index)
{
    const struct branch *branch = call_tree_branch(walk->tree, index);
    struct twig *twig = &walk->twigs[index];
    twig->first_child = NO_INDEX;
    twig->path.name = study_name(walk->report->study, branch->name)->text;
    if (branch->parent != NO_INDEX) {
        twig->path.parent = &walk->twigs[branch->parent].path;
        twig->path.depth = twig->path.parent->depth + 1;
    }
    /* A trial row yields the value of whichever column the user sorts by. */
    struct table *table = &walk->report->table;
    put_row(walk, index);
    twig->sort_cell = *table_cell(table, 0, table->sort_column);
    table->cells.count = 0;
}

static int compare_twigs(const void *first, const void *second, void *context)
{
    const struct walk *walk = context;
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    int order =
        table_compare(&walk->report->table, &walk->twigs[a].sort_cell, &walk->twigs[b].sort_cell);
    return order ? order : COMPARE(a, b);
}

/* Links the twigs that are to be shown, and returns the first. */
static uint32_t link_twigs(struct walk *walk)
{
    const struct query *query = walk->report->study->query;
    uint32_t *shown = allocate(walk->tree->branches.count, sizeof *shown);
    size_t count = 0;
    for (uint32_t i = 0; i < walk->tree->branches.count; i++) {
        grow_twig(walk, i);
        if (100 * share_of(walk, i) >= query->threshold &&
            (!query->depth || walk->twigs[i].path.depth < query->depth))
            shown[count++] = i;
    }
    qsort_r(shown, count, sizeof *shown, compare_twigs, walk);

    uint32_t first = NO_INDEX;
    while (count-- > 0) {
        uint32_t parent = call_tree_branch(walk->tree, shown[count])->parent;
        uint32_t *head = parent == NO_INDEX ? &first : &walk->twigs[parent].first_child;
        walk->twigs[shown[count]].next_sibling = *head;
        *head = shown[count];
    }
    free(shown);
    return first;
}

static uint32_t twig_after(const struct walk *walk, uint32_t at)
{
    if (walk->twigs[at].first_child != NO_INDEX)
        return walk->twigs[at].first_child;
    while (at != NO_INDEX && walk->twigs[at].next_sibling == NO_INDEX)
        at = call_tree_branch(walk->tree, at)->parent;
    return at == NO_INDEX ? NO_INDEX : walk->twigs[at].next_sibling;
}

static void emit_tree(struct callpath *report, const struct call_tree *tree,
                      const struct origin *origin)
{
    struct walk walk = {report, tree, origin, allocate(tree->branches.count, sizeof(struct twig))};
    size_t rows_left = report->study->query->limit ? report->study->query->limit : SIZE_MAX;
    for (uint32_t at = link_twigs(&walk); at != NO_INDEX && rows_left-- > 0;
         at = twig_after(&walk, at)) {
        put_row(&walk, at);
        if (table_rows(&report->table) == ROWS_IN_A_BLOCK)
            table_flush(&report->table, origin->heading);
    }
    table_flush(&report->table, origin->heading);
    free(walk.twigs);
}

static void add_thread(void *state, const struct profile *profile, const struct thread *thread)
{
    struct callpath *report = state;
    const struct query *query = report->study->query;
    call_tree_add_thread(&report->tree, report->study, query->invert ? NULL : query->subtree,
                         profile, thread);
}

static void encode(void *state, struct buffer *out)
{
    call_tree_encode(&((const struct callpath *)state)->tree, out);
}

static void merge(void *state, struct cursor *in, const struct renumbering *numbers)
{
    call_tree_merge(&((struct callpath *)state)->tree, in, numbers);
}

static void emit(void *state, const struct origin *origin)
{
    struct callpath *report = state;
    const struct query *query = report->study->query;
    if (query->invert) {
        bool whole =
            call_tree_invert(&report->inverted, &report->tree, report->study, query->subtree,
                             query->depth ? query->depth : USUAL_INVERTED_DEPTH);
        if (!whole && (!query->depth || report->inverted.branches.count >= INVERTED_BRANCH_LIMIT))
            messages_add(report->study->messages, SEVERITY_NOTE,
                         "the most distant callers are left out; use --subtree NAME --depth N to "
                         "follow one timer further");
    }
    emit_tree(report, query->invert ? &report->inverted : &report->tree, origin);
    call_tree_clear(&report->tree);
    call_tree_clear(&report->inverted);
}

static void explain_empty_subtree(struct study *study)
{
    struct suggestion suggestion = {.word = study->query->subtree};
    for (size_t i = 0; i < study->run.catalog.names.count; i++)
        suggestion_consider(&suggestion, study_name(study, i)->text);
    bool misspelt = suggestion.best && strcmp(suggestion.best, suggestion.word) != 0;
    messages_add(study->messages, SEVERITY_WARNING, "nothing to show for '%s'; %s", suggestion.word,
                 misspelt ? pool_printf(&study->pool, "did you mean '%s'?", suggestion.best)
                          : "`pprof -l` lists the names");
}

bool report_callpath(struct study *study)
{
    const struct query *query = study->query;
    const struct column last_columns[] = {
        COLUMN("group", NULL, UNIT_TEXT),
        COLUMN("share", query->invert ? "Excl.%" : "Incl.%", UNIT_SHARE),
        COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_DETAIL),
    };
    struct callpath report = {.study = study,
                              .table = study_table(study, columns, COUNT_OF(columns))};
    counter_columns_add(&report.counters, study, &report.table);
    table_add_columns(&report.table, last_columns, COUNT_OF(last_columns));
    if (!table_choose_order(&report.table, "share", study->messages))
        return false;
    report.table.sorted = false; /* only siblings are */
    report.table.upward_paths = query->invert;

    const struct gatherer gatherer = {.add_thread = add_thread,
                                      .emit = emit,
                                      .table = &report.table,
                                      .encode = encode,
                                      .merge = merge};
    study_gather(study, &gatherer, &report);
    if (study_finish_empty(study, &report.table) && query->subtree)
        explain_empty_subtree(study);
    if (report.tree.has_gaps)
        messages_add(study->messages, SEVERITY_NOTE,
                     "'" UNKNOWN_CALLERS_NAME "' stands for callers that TAU did not record; it "
                     "records all with TAU_CALLPATH=1 TAU_CALLPATH_DEPTH=100");
    call_tree_free(&report.tree);
    call_tree_free(&report.inverted);
    return true;
}
