/* The tree of timers, with the sampled call stacks below the timers that were open. */
#include <stdlib.h>

#include "pprof/sample/spots.h"
#include "pprof/trace/tables.h"
#include "pprof/util/order.h"

#define THRESHOLD_FOR_PEOPLE 0.5

static const struct column columns[] = {
    COLUMN("rank", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("thread", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("path", "Call path", UNIT_TEXT, .label = true, .names_timer = true),
    COLUMN("samples", "Samples", UNIT_COUNT, .spare = SPARE_USEFUL),
    COLUMN("excl_s", "Exclusive", UNIT_SECONDS),
    COLUMN("incl_s", "Inclusive", UNIT_SECONDS),
    COLUMN("share", "Incl.%", UNIT_SHARE),
    COLUMN("kind", NULL, UNIT_TEXT),
    COLUMN("calls", "Timer\ncalls", UNIT_COUNT, .spare = SPARE_EXTRA),
    COLUMN("timer_s", "Timer\nelapsed", UNIT_SECONDS, .spare = SPARE_DETAIL),
};

enum bough_kind {
    BOUGH_TIMER,
    BOUGH_FUNCTION,
    BOUGH_MPI,
};

struct bough {
    struct path path;
    enum bough_kind kind;
    uint32_t parent, first_child, next_sibling;
    struct weight exclusive, inclusive;
    uint64_t calls;
    double timer_s;
};

struct tree {
    struct sampled *sampled;
    struct table table;
    struct map boughs; /* the root comes first */
    struct buffer key;
    LIST(uint32_t) of_node; /* for the thread that is being added */
};

static struct bough *bough_at(const struct tree *tree, uint32_t index)
{
    return map_value(&tree->boughs, index);
}

static uint32_t bough_below(struct tree *tree, uint32_t parent, enum bough_kind kind,
                            const char *name)
{
    const uint32_t place[] = {parent, kind};
    buffer_clear(&tree->key);
    buffer_append(&tree->key, place, sizeof place);
    buffer_append_text(&tree->key, name);
    if (tree->key.failed)
        out_of_memory();
    uint32_t index = map_index(&tree->boughs, tree->key.bytes, tree->key.size);
    struct bough *bough = bough_at(tree, index);
    bough->path.name = (const char *)map_key(&tree->boughs, index) + sizeof place;
    bough->parent = parent;
    bough->kind = kind;
    return index;
}

/* An MPI routine stands below the function that called it, so its node counts as its parent. */
static void add_timers(struct tree *tree, const struct profile *profile,
                       const struct thread *timers)
{
    uint32_t *of_node = LIST_RESERVE(tree->of_node, timers ? timers->node_count : 1);
    of_node[0] = bough_below(tree, NO_INDEX, BOUGH_TIMER, ROOT_NAME);
    for (size_t i = 0; timers && i < timers->node_count; i++) {
        const struct node *node = &timers->nodes[i];
        if (i > 0)
            of_node[i] = node->in_mpi || !node->visible
                             ? of_node[node->parent]
                             : bough_below(tree, of_node[node->parent], BOUGH_TIMER,
                                           study_name(tree->sampled->study, node->name)->text);
        if (node->in_mpi || !node->visible)
            continue;
        bough_at(tree, of_node[i])->calls += node->calls;
        bough_at(tree, of_node[i])->timer_s += profile_seconds(profile, node->ticks);
    }
}

/* A timer that is named after a function stands for that function and its callers. */
static size_t calls_told_by_timers(const struct tree *tree, const struct spot *spot, size_t end)
{
    for (uint32_t at = tree->of_node.items[spot->node]; at > 0; at = bough_at(tree, at)->parent)
        for (size_t i = end; i-- > 0;)
            if (strcmp(spot->calls[i].function, bough_at(tree, at)->path.name) == 0)
                return i + 1;
    return 0;
}

static void add_spot(void *state, const struct spot *spot)
{
    struct tree *tree = state;
    uint32_t at = tree->of_node.items[spot->node];
    size_t end = spot->mpi_call == NO_INDEX ? spot->call_count : spot->mpi_call + 1;
    size_t first = calls_told_by_timers(tree, spot, end);
    if (spot->is_cut && first == 0)
        at = bough_below(tree, at, BOUGH_FUNCTION, UNKNOWN_CALLERS_NAME);
    for (size_t i = first; i < end; i++)
        at = bough_below(tree, at, i == spot->mpi_call ? BOUGH_MPI : BOUGH_FUNCTION,
                         spot->calls[i].function);
    weight_add(&bough_at(tree, at)->exclusive, spot->weight);
    spot_explain(spot, false, tree->sampled->study->messages);
}

static void add_thread(void *state, const struct profile *profile, size_t thread)
{
    struct tree *tree = state;
    struct sampled *sampled = tree->sampled;
    add_timers(tree, profile,
               profile_thread(profile, sampled->samples.threads.items[thread].number));
    spots_visit(sampled, profile, thread, sampled->study->query->samples.inlined, add_spot, tree);
}

static void add_up(struct tree *tree)
{
    for (uint32_t i = (uint32_t)tree->boughs.count; i-- > 0;) {
        struct bough *bough = bough_at(tree, i);
        weight_add(&bough->inclusive, bough->exclusive);
        if (i > 0)
            weight_add(&bough_at(tree, bough->parent)->inclusive, bough->inclusive);
    }
    for (uint32_t i = 1; i < tree->boughs.count; i++) {
        struct bough *bough = bough_at(tree, i);
        bough->path.parent = &bough_at(tree, bough->parent)->path;
        bough->path.depth = bough->path.parent->depth + 1;
    }
}

static bool is_shown(const struct tree *tree, const struct bough *bough)
{
    const struct study *study = tree->sampled->study;
    const struct bough *root = bough_at(tree, 0);
    double percent = study->query->threshold;
    if (percent == 0 && study->sink->for_people)
        percent = THRESHOLD_FOR_PEOPLE;
    return (!study->query->depth || bough->path.depth < study->query->depth) &&
           (100 * bough->inclusive.seconds >= percent * root->inclusive.seconds ||
            (bough->timer_s > 0 && 100 * bough->timer_s >= percent * root->timer_s));
}

static int cheapest_first(const void *first, const void *second, void *tree)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    double a_s = bough_at(tree, a)->inclusive.seconds, b_s = bough_at(tree, b)->inclusive.seconds;
    return a_s != b_s ? COMPARE(a_s, b_s) : COMPARE(b, a);
}

/* The root is nobody's child, so 0 ends a list. */
static void link_boughs(struct tree *tree)
{
    uint32_t *shown = allocate(tree->boughs.count, sizeof *shown);
    size_t count = 0;
    for (uint32_t i = 1; i < tree->boughs.count; i++)
        if (is_shown(tree, bough_at(tree, i)))
            shown[count++] = i;
    qsort_r(shown, count, sizeof *shown, cheapest_first, tree);
    for (size_t i = 0; i < count; i++) {
        struct bough *bough = bough_at(tree, shown[i]), *parent = bough_at(tree, bough->parent);
        bough->next_sibling = parent->first_child;
        parent->first_child = shown[i];
    }
    free(shown);
}

static uint32_t bough_after(const struct tree *tree, uint32_t at)
{
    if (bough_at(tree, at)->first_child)
        return bough_at(tree, at)->first_child;
    while (at > 0 && !bough_at(tree, at)->next_sibling)
        at = bough_at(tree, at)->parent;
    return bough_at(tree, at)->next_sibling;
}

static void put_row(struct tree *tree, const struct origin *origin, const struct bough *bough)
{
    static const char *const kinds[] = {"timer", "function", "mpi"};
    struct cell blank = tree->sampled->study->sink->for_people ? text_cell("") : EMPTY_CELL;
    TABLE_PUT(&tree->table, origin->rank, origin->thread,
              (struct cell){.kind = CELL_PATH, .path = &bough->path},
              count_cell(bough->exclusive.samples), real_cell(bough->exclusive.seconds),
              real_cell(bough->inclusive.seconds),
              ratio_cell(bough->inclusive.seconds, bough_at(tree, 0)->inclusive.seconds),
              text_cell(kinds[bough->kind]), bough->timer_s > 0 ? count_cell(bough->calls) : blank,
              bough->timer_s > 0 ? real_cell(bough->timer_s) : blank);
}

static void emit(void *state, const struct origin *origin)
{
    struct tree *tree = state;
    add_up(tree);
    if (tree->boughs.count && bough_at(tree, 0)->inclusive.samples) {
        link_boughs(tree);
        size_t limit = tree->sampled->study->query->limit;
        uint32_t at = 0;
        do
            put_row(tree, origin, bough_at(tree, at));
        while (table_rows(&tree->table) != limit && (at = bough_after(tree, at)));
        table_flush(&tree->table, weighed_heading(origin, bough_at(tree, 0)->inclusive,
                                                  &tree->sampled->study->pool));
    }
    map_clear(&tree->boughs);
}

bool report_sampled_tree(struct sampled *sampled)
{
    struct study *study = sampled->study;
    if (study->query->sort || study->query->reverse)
        return FAIL(study->messages, "--tree is always in order of inclusive time");
    struct tree tree = {.sampled = sampled,
                        .table = study_table(study, columns, COUNT_OF(columns)),
                        .boughs.value_size = sizeof(struct bough)};
    table_mark_throttled(&tree.table);
    sampled_gather(sampled, &(struct sample_gatherer){.add_thread = add_thread, .emit = emit},
                   &tree);
    spots_finish(sampled, &tree.table);
    buffer_free(&tree.key);
    free(tree.of_node.items);
    return true;
}
