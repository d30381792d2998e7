#include "pprof/heap/holders.h"

#include <stdlib.h>

#include "pprof/render/data.h"
#include "pprof/util/units.h"

struct stack_sum {
    uint64_t weight;
    struct heap_stack heaviest;
    uint64_t heaviest_weight;
};

void holders_init(struct holders *holders, struct heap_run *run, enum heap_grouping grouping)
{
    *holders = (struct holders){.run = run,
                                .grouping = grouping,
                                .rows.value_size = sizeof(struct holder),
                                .stacks.value_size = sizeof(struct stack_sum)};
}

void holders_clear(struct holders *holders)
{
    map_clear(&holders->rows);
    map_clear(&holders->stacks);
    pool_free(&holders->pool);
    holders->peak_bytes = 0;
}

uint64_t usage_in_focus(const struct heap_usage *usage, const struct heap_query *query)
{
    if (query->at.given)
        return usage->chosen_bytes;
    if (query->leaks)
        return usage->live_bytes;
    return query->churn ? usage->short_lived : usage->peak_bytes;
}

const char *holder_stack_text(struct heap_run *run, const struct holder *holder, struct pool *pool)
{
    struct source_frames frames = frames_of_stack(run, holder->stack, holder->owner);
    struct buffer text = {0};
    struct pool scratch = {0};
    for (size_t i = 0; i < frames.list.count; i++)
        buffer_printf(&text, "%s%s", i ? " <= " : "", place_text(frames.list.items[i], &scratch));
    pool_free(&scratch);
    free(frames.list.items);
    return pool_take_text(pool, &text);
}

static const char *path_text(const struct path *path, struct pool *pool)
{
    struct path_speller speller = {.separator = " => ", .append_name = buffer_append_text};
    const char *text = pool_printf(pool, "%s", path_spell(&speller, path));
    path_speller_free(&speller);
    return text;
}

/* All but the usage. */
static struct holder describe(struct holders *holders, const struct profile *profile,
                              const struct heap_books *books, const struct heap_site *site,
                              struct pool *pool)
{
    struct holder holder = {.owner = site->owner};
    if (holders->grouping == BY_PATH) {
        holder.path = path_of_site(holders->run->study, profile, site, pool);
        holder.label = path_text(holder.path, pool);
        return holder;
    }
    holder.stack = stack_of_site(holders->run, books, site, pool);
    holder.place = place_of_site(holders->run, profile, site, holder.stack);
    holder.name = holder.place.routine ? holder.place.routine : holder.place.place.frame->function;
    holder.label =
        holders->grouping == BY_ROUTINE ? holder.name : heap_place_text(&holder.place, pool);
    return holder;
}

/* Sites merge by their place in the source, since a compiler may duplicate a call. */
static void append_key(struct holders *holders, const struct holder *holder, struct buffer *key,
                       struct pool *pool)
{
    buffer_printf(key, "%d%s%c", holder->owner, holder->label, 0);
    const struct place *place = &holder->place.place;
    if (holders->grouping == BY_SITE || holders->grouping == BY_STACK)
        buffer_append_text(key, place->frame->line ? place->frame->file : place->module);
    if (holders->grouping == BY_STACK)
        buffer_printf(key, "%c%s", 0, holder_stack_text(holders->run, holder, pool));
    if (key->failed)
        out_of_memory();
}

/* Stacks that differ only at or below the place count as one. */
static void weigh_stack(struct holders *holders, uint32_t row, const struct holder *found,
                        const struct heap_usage *usage)
{
    struct heap_stack stack = found->stack;
    struct buffer key = {0};
    buffer_append(&key, &row, sizeof row);
    for (size_t i = found->place.first_caller; i < stack.count; i++)
        buffer_append(&key, &stack.frames[i], sizeof *stack.frames);
    if (key.failed)
        out_of_memory();
    size_t known = holders->stacks.count;
    struct stack_sum *sum = map_get(&holders->stacks, key.bytes, key.size);
    buffer_free(&key);

    struct holder *holder = map_value(&holders->rows, row);
    holder->stack_count += holders->stacks.count - known;
    uint64_t weight = usage_in_focus(usage, &holders->run->study->query->heap);
    if (!sum->heaviest.frames || weight > sum->heaviest_weight) {
        size_t size = stack.count * sizeof *stack.frames;
        sum->heaviest.frames = memcpy(pool_allocate(&holders->pool, 1, size), stack.frames, size);
        sum->heaviest.count = stack.count;
        sum->heaviest_weight = weight;
    }
    sum->weight += weight;
    if (!holder->stack.frames || sum->weight > holder->stack_weight) {
        holder->stack = sum->heaviest;
        holder->stack_weight = sum->weight;
    }
}

static void add_site(struct holders *holders, const struct profile *profile,
                     const struct heap_books *books, const struct heap_site *site)
{
    struct pool scratch = {0};
    struct buffer key = {0};
    struct holder found = describe(holders, profile, books, site, &scratch);
    append_key(holders, &found, &key, &scratch);
    uint32_t row = map_index(&holders->rows, key.bytes, key.size);
    struct holder *holder = map_value(&holders->rows, row);
    if (!holder->label) {
        *holder = (struct holder){.owner = found.owner, .place = found.place, .name = found.name};
        holder->label = pool_copy(&holders->pool, found.label, strlen(found.label));
        if (found.path)
            holder->path = path_of_site(holders->run->study, profile, site, &holders->pool);
    }
    usage_add(&holder->usage, &site->usage);
    if (holders->grouping == BY_SITE || holders->grouping == BY_STACK)
        weigh_stack(holders, row, &found, &site->usage);
    buffer_free(&key);
    pool_free(&scratch);
}

static void play(struct playing *playing)
{
    struct study *study = playing->run->study;
    struct replay *replay = &playing->replay;
    struct optional_real at = study->query->heap.at;
    if (at.given && at.value > playing->rank->wall_s)
        messages_add(study->messages, SEVERITY_NOTE,
                     "%s is after the end of a rank, which then shows what it held last",
                     readable_seconds(at.value).text);
    while (replay_step(replay)) {
        if (at.given && (replay->next_time_s > at.value || replay->is_finished)) {
            books_choose_moment(&replay->books);
            at.given = false;
        }
    }
}

void holders_add_rank(struct holders *holders, const struct heap_rank *rank)
{
    struct playing playing;
    playing_start(&playing, holders->run, rank);
    play(&playing);
    const struct heap_books *books = &playing.replay.books;
    const struct profile *profile = heap_run_profile(holders->run, rank);
    for (size_t i = 0; profile && i < books->sites.count; i++) {
        const struct heap_usage *usage = &books->sites.items[i].usage;
        if (usage->allocs || usage->mapped_bytes || usage->most_bytes)
            add_site(holders, profile, books, &books->sites.items[i]);
    }
    holders->peak_bytes += playing.replay.peak.bytes;
    holders->peak_s = playing.replay.peak_s;
    playing_stop(&playing);
}
