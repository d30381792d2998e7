#include "pprof/analysis/pass.h"

#include <stdlib.h>

#include "pprof/analysis/part.h"
#include "pprof/model/slice.h"
#include "pprof/parallel/ordered_map.h"
#include "pprof/util/progress.h"

/* These decide the order of sums, so they may depend on nothing but the run and the query. */
#define USUAL_BLOCK_COUNT 64
#define FEWEST_IN_A_BLOCK 4
#define MOST_IN_A_BLOCK 256
#define BYTES_IN_A_SMALL_BLOCK ((size_t)256 << 10)

struct sharing {
    struct study *study;
    const struct trace_window *window;
    LIST(uint32_t) members;
    LIST(size_t) starts; /* of each block among those members, and one more for the end */
    struct buffer heading;
    struct renumbering numbers;
    block_merger *merge;
    void *state;
};

/* A rank's window may be any amount of work. */
static size_t fewest_in_a_block(const struct sharing *sharing)
{
    return sharing->window->index ? 1 : FEWEST_IN_A_BLOCK;
}

static void cut_blocks(struct sharing *sharing, const struct pass *pass)
{
    const struct run *run = &sharing->study->run;
    for (uint32_t i = 0; i < run->members.count; i++)
        if (pass->unread_ranks ? run->members.items[i].host == NO_INDEX
                               : study_selects(sharing->study, run->members.items[i].rank))
            LIST_APPEND(sharing->members, i);
    size_t most = sharing->members.count / USUAL_BLOCK_COUNT;
    size_t fewest = fewest_in_a_block(sharing);
    most = most < fewest ? fewest : most > MOST_IN_A_BLOCK ? MOST_IN_A_BLOCK : most;
    for (size_t i = 0, count = most, bytes = 0; i < sharing->members.count; i++, count++) {
        if (count == most || (pass->small_blocks && bytes >= BYTES_IN_A_SMALL_BLOCK)) {
            LIST_APPEND(sharing->starts, i);
            count = bytes = 0;
        }
        bytes += member_bytes(run, &run->members.items[sharing->members.items[i]]);
    }
    LIST_APPEND(sharing->starts, sharing->members.count);
}

static void describe_block(void *state, size_t block, struct buffer *task)
{
    const struct sharing *sharing = state;
    const size_t *start = &sharing->starts.items[block];
    buffer_append(task, sharing->heading.bytes, sharing->heading.size);
    task->failed |= sharing->heading.failed;
    const uint32_t *members = &sharing->members.items[*start];
    window_describe(sharing->window, &sharing->study->run, members, start[1] - *start, task);
    slice_describe(&sharing->study->run, members, start[1] - *start, task);
}

static bool merge_block(void *state, size_t block, struct cursor content)
{
    struct sharing *sharing = state;
    const size_t *start = &sharing->starts.items[block];
    const uint32_t *members = &sharing->members.items[*start];
    size_t count = start[1] - *start;
    part_merge(sharing->study, members, count, &content, &sharing->numbers);
    progress_show(start[1], sharing->members.count, "ranks");
    const struct member *all = sharing->study->run.members.items;
    while (count > 0 && all[members[count - 1]].host == NO_INDEX)
        count--;
    struct block_result result = {content, &sharing->numbers, members[0],
                                  count ? members[count - 1] + 1 : members[0]};
    return !sharing->merge || sharing->merge(sharing->state, &result);
}

static void run_blocks(struct sharing *sharing, const struct pass *pass, const struct buffer *setup)
{
    struct study *study = sharing->study;
    bool surveys = !pass->unread_ranks && study->members_surveyed < study->run.members.count;
    if (surveys) {
        survey_free(&study->survey);
        survey_init(&study->survey);
        study->members_surveyed = 0;
    }
    part_describe(study, pass, surveys, setup, &sharing->heading);
    ordered_map(&(struct plan){
        .job = &part_job,
        .context = &(struct workplace){.model = study, .pass = pass},
        .stays_here = !study->is_of_command,
        .block_count = sharing->starts.count - 1,
        .state = sharing,
        .describe = describe_block,
        .merge = merge_block,
    });
    if (surveys && study->members_surveyed > sharing->members.items[sharing->members.count - 1])
        study->members_surveyed = study->run.members.count;
}

bool study_share(struct study *study, const struct pass *pass, const struct buffer *setup,
                 block_merger *merge, void *state)
{
    if (study->whole)
        return false;
    static const struct trace_window no_window;
    struct sharing sharing = {.study = study,
                              .window = pass->unread_ranks ? &no_window : &study->window,
                              .merge = merge,
                              .state = state};
    cut_blocks(&sharing, pass);
    bool worthwhile = sharing.members.count > fewest_in_a_block(&sharing);
    if (worthwhile)
        run_blocks(&sharing, pass, setup);
    free(sharing.members.items);
    free(sharing.starts.items);
    buffer_free(&sharing.heading);
    renumbering_free(&sharing.numbers);
    return worthwhile;
}

static void read_all(struct study *part, struct cursor setup, struct buffer *out)
{
    (void)setup, (void)out;
    for (size_t position = 0; study_next(part, &position);)
        continue;
}

const struct pass survey_pass = {.name = "survey", .gather = read_all};
const struct pass remainder_pass = {.name = "remainder", .gather = read_all, .unread_ranks = true};

void study_read_remaining(struct study *study)
{
    if (!study_share(study, &remainder_pass, NULL, NULL, NULL))
        run_read_remaining(&study->run);
}
