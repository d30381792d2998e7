#include "lib/image/threads.h"

#include "lib/core/calls.h"
#include "lib/core/sites.h"
#include "lib/core/traffic.h"
#include "lib/core/user_events.h"
#include "lib/format/encode.h"
#include "lib/format/trace_records.h"
#include "lib/image/tree_copy.h"

struct walk {
    struct view *view;
    struct buffer rows;
    const struct thread *thread;
    struct tree_copy tree;
    /* Fixed for one profile, although the program may be adding more. */
    struct counter_list measured;
    uint32_t software_count;
};

uint64_t view_measured_now(const struct view *view)
{
    const struct clock_record *clock = &view->root->clock;
    uint64_t frozen_at = clock->frozen_at;
    return frozen_at ? frozen_at : view_wall_now(view) - clock->paused_ticks;
}

static void encode_counters(struct walk *walk)
{
    const struct database *root = walk->view->root;
    const struct counter_list *list = VIEW(walk->view, root->counters);
    const struct blob *rows = list ? view_blob(walk->view, list->rows) : NULL;
    if (rows && list->count <= MOST_MEASURED_COUNTERS) {
        walk->measured = *list;
        buffer_append(&walk->rows, rows->bytes, rows->size);
    }
    for (uint32_t i = 0; i < root->software_counter_count && i < MOST_SOFTWARE_COUNTERS; i++) {
        encode_text(&walk->rows, view_text(walk->view, root->software_counters[i]));
        encode_uint(&walk->rows, 0);
        walk->software_count++;
    }
}

static void encode_tree(struct walk *walk)
{
    char thread_name[THREAD_NAME_SIZE];
    copy_shared_text(thread_name, walk->thread->name, sizeof thread_name);
    const char *long_name =
        walk->tree.count ? __atomic_load_n(&walk->tree.nodes[0].node->place, __ATOMIC_ACQUIRE)
                         : NULL;
    encode_text(&walk->rows, long_name ? view_text(walk->view, long_name) : thread_name);
    encode_uint(&walk->rows, walk->tree.open_plus_one);
    encode_uint(&walk->rows, walk->tree.count);
    for (uint32_t i = 0; i < walk->tree.count; i++) {
        const struct node_copy *copy = &walk->tree.nodes[i];
        const struct name *name = VIEW(walk->view, copy->node->name);
        encode_uint(&walk->rows, i - copy->parent);
        encode_uint(&walk->rows, name ? name->row : 0);
        encode_uint(&walk->rows, copy->calls);
        encode_uint(&walk->rows, copy->ticks);
    }
}

static bool has_counter_values(const struct walk *walk)
{
    return walk->measured.count > 0 ? walk->thread->counter_plan == walk->measured.plan
                                    : walk->software_count > 0;
}

static void encode_counter_values(struct walk *walk)
{
    size_t size = sizeof(struct counter_values) + walk->measured.count * sizeof(int64_t);
    for (uint32_t i = 0; i < walk->tree.count; i++) {
        const struct node *node = walk->tree.nodes[i].node;
        const struct counter_values *measured = view_at(walk->view, node->counters, size);
        const struct software_values *software = VIEW(walk->view, node->software_counters);
        bool is_current = measured && measured->plan == walk->measured.plan;
        for (uint32_t counter = 0; counter < walk->measured.count; counter++)
            encode_int(&walk->rows, is_current ? LOAD(measured->values[counter]) : 0);
        for (uint32_t counter = 0; counter < walk->software_count; counter++)
            encode_int(&walk->rows, software ? LOAD(software->values[counter]) : 0);
    }
}

static void encode_location(struct walk *walk, struct location location)
{
    const struct module *module = VIEW(walk->view, location.module);
    encode_uint(&walk->rows, module ? module->row + 1 : 0);
    encode_uint(&walk->rows, location.offset);
}

static void encode_durations(struct buffer *rows, const struct mpi_node *call)
{
    uint64_t counts[DURATION_BUCKETS] = {0}, used = 0, latest = LOAD(call->latest);
    uint64_t shortest = LOAD(call->shortest), longest = LOAD(call->longest);
    if ((int64_t)latest >= 0) {
        counts[duration_bucket(latest)] = 1;
        shortest = latest < shortest ? latest : shortest;
        longest = latest > longest ? latest : longest;
    }
    for (unsigned bucket = 0; bucket < DURATION_BUCKETS; bucket++)
        used += (counts[bucket] += LOAD(call->durations[bucket])) != 0;
    encode_uint(rows, used ? shortest : 0);
    encode_uint(rows, used ? longest : 0);
    encode_uint(rows, used);
    for (unsigned bucket = 0; bucket < DURATION_BUCKETS; bucket++) {
        if (counts[bucket]) {
            encode_uint(rows, bucket);
            encode_uint(rows, counts[bucket]);
        }
    }
}

static const struct mpi_node *view_call(struct view *view, const struct node_copy *copy)
{
    const struct mpi_node *call =
        copy->node->kind == NODE_MPI ? view_at(view, copy->address, sizeof *call) : NULL;
    return call ? view_at(view, copy->address,
                          sizeof *call + call->frame_count * sizeof *call->frames)
                : NULL;
}

static void encode_mpi_calls(struct walk *walk)
{
    for (uint32_t i = 0; i < walk->tree.count; i++) {
        const struct mpi_node *call = view_call(walk->view, &walk->tree.nodes[i]);
        if (!call)
            continue;
        encode_uint(&walk->rows, i);
        encode_uint(&walk->rows, call->frame_count);
        for (unsigned frame = 0; frame < call->frame_count; frame++)
            encode_location(walk, call->frames[frame]);
        encode_uint(&walk->rows, LOAD(call->sent) + LOAD(call->sent_later));
        encode_uint(&walk->rows, LOAD(call->received) + LOAD(call->received_later));
        encode_durations(&walk->rows, call);
    }
}

static void encode_timer_sites(struct walk *walk)
{
    for (uint32_t i = 0; i < walk->tree.count; i++) {
        const struct node_copy *copy = &walk->tree.nodes[i];
        const struct placed_node *placed = view_flag(&copy->node->has_site)
                                               ? view_at(walk->view, copy->address, sizeof *placed)
                                               : NULL;
        if (!placed)
            continue;
        encode_uint(&walk->rows, i);
        encode_location(walk, placed->site);
    }
}

static void encode_untraced_nodes(struct walk *walk)
{
    for (uint32_t i = 0; i < walk->tree.count; i++)
        if (LOAD(walk->tree.nodes[i].node->tracing) == NODE_UNTRACED)
            encode_uint(&walk->rows, i);
}

static void encode_events(struct walk *walk)
{
    const struct thread_events *events = VIEW(walk->view, walk->thread->events);
    for (const struct user_event *event = events ? VIEW(walk->view, events->first) : NULL; event;
         event = VIEW(walk->view, event->next)) {
        const struct node *node = VIEW(walk->view, event->node);
        uint64_t count = LOAD(event->count);
        if (count == 0 || (node && node->number >= walk->tree.count))
            continue;
        encode_text(&walk->rows, view_text(walk->view, event->name));
        encode_uint(&walk->rows, node ? node->number + 1 : 0);
        encode_uint(&walk->rows, count);
        encode_real(&walk->rows, LOAD(event->min));
        encode_real(&walk->rows, LOAD(event->max));
        encode_real(&walk->rows, LOAD(event->mean));
        encode_real(&walk->rows, LOAD(event->squares));
    }
}

static void encode_flows(struct walk *walk)
{
    const struct thread_traffic *traffic = VIEW(walk->view, walk->thread->traffic);
    for (const struct flow *flow = traffic ? VIEW(walk->view, traffic->newest) : NULL; flow;
         flow = VIEW(walk->view, flow->next)) {
        const struct communicator *communicator =
            view_if_inside(walk->view, flow->key.communicator, sizeof *communicator);
        uint64_t messages = LOAD(flow->messages);
        if (messages == 0)
            continue;
        encode_int(&walk->rows, flow->world_rank);
        encode_int(&walk->rows, flow->key.tag);
        encode_uint(&walk->rows, communicator ? communicator->row_plus_one : 0);
        encode_uint(&walk->rows, messages);
        encode_uint(&walk->rows, LOAD(flow->bytes));
        encode_uint(&walk->rows, LOAD(flow->shortest));
        encode_uint(&walk->rows, LOAD(flow->longest));
    }
}

static void add_section(struct buffer *sections, struct walk *walk, enum section_kind kind,
                        void (*encode_rows)(struct walk *walk))
{
    encode_uint(&walk->rows, walk->thread->number);
    size_t empty = walk->rows.size;
    encode_rows(walk);
    if (walk->rows.size > empty || walk->rows.failed)
        encode_section(sections, kind, &walk->rows);
    buffer_clear(&walk->rows);
}

static void encode_thread(struct buffer *sections, struct walk *walk)
{
    add_section(sections, walk, SECTION_TREE, encode_tree);
    if (has_counter_values(walk))
        add_section(sections, walk, SECTION_COUNTER_VALUES, encode_counter_values);
    add_section(sections, walk, SECTION_MPI_CALLS, encode_mpi_calls);
    add_section(sections, walk, SECTION_TIMER_SITES, encode_timer_sites);
    add_section(sections, walk, SECTION_EVENTS, encode_events);
    add_section(sections, walk, SECTION_FLOWS, encode_flows);
    add_section(sections, walk, (enum section_kind)SECTION_UNTRACED_NODES, encode_untraced_nodes);
}

/* The last heartbeat, unless the trees show that the process lived longer. */
static uint64_t last_known_moment(struct walk *walk)
{
    uint64_t moment = view_measured_now(walk->view);
    for (const struct thread *thread = VIEW(walk->view, walk->view->root->threads); thread;
         thread = VIEW(walk->view, thread->next))
        if (tree_copy_take(&walk->tree, walk->view, thread))
            moment = tree_copy_earliest_now(&walk->tree, walk->view, moment);
    return moment;
}

struct threads_taken snapshot_threads(struct buffer *sections, struct view *view)
{
    struct walk walk = {.view = view, .rows = PAGED_BUFFER, .tree.memory = PAGED_BUFFER};
    encode_counters(&walk);
    if (walk.rows.size > 0)
        encode_section(sections, SECTION_COUNTERS, &walk.rows);

    struct threads_taken taken = {0};
    uint64_t ended = view->has_ended ? last_known_moment(&walk) : 0;
    for (const struct thread *address = view->root->threads; (walk.thread = VIEW(view, address));
         address = walk.thread->next) {
        if (!tree_copy_take(&walk.tree, view, walk.thread))
            continue;
        uint64_t now = view->has_ended ? ended : view_measured_now(view);
        tree_copy_settle(&walk.tree, view, walk.thread, now);
        encode_thread(sections, &walk);
        uint64_t end_of_root = view->root->clock.origin + walk.tree.nodes[0].ticks;
        now = now > end_of_root ? now : end_of_root;
        taken.now = now > taken.now ? now : taken.now;
        if (address == view->root->span.thread)
            taken.mpi_ticks = tree_copy_mpi_ticks(&walk.tree);
    }
    sections->failed |= walk.rows.failed || walk.tree.memory.failed;
    buffer_free(&walk.rows);
    buffer_free(&walk.tree.memory);
    return taken;
}
