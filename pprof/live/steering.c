#include "pprof/live/steering.h"

#include <stdlib.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "pprof/live/agents.h"
#include "pprof/model/leftovers.h"
#include "pprof/model/status.h"
#include "pprof/util/rank_map.h"

#define PATIENCE_MS 10000
#define POLL_MS 5

struct letter {
    uint32_t rank;
    const char *path;
};

struct post {
    const struct rank_set *selected;
    const char *command;
    LIST(struct letter) letters;
    struct rank_set ranks;
    int waited_ms;
    struct pool pool;
};

static bool write_in_mailbox(const struct image *image, size_t offset, const void *bytes,
                             size_t size)
{
    return pwrite(image->file, bytes, size, (off_t)(offsetof(struct database, mailbox) + offset)) ==
           (ssize_t)size;
}

/* Returns whether the process has answered all that it was asked. */
static bool await_answer(const struct image *image, int *waited_ms)
{
    const struct mailbox *mailbox = &image->view.root->mailbox;
    for (; mailbox->answered != mailbox->asked && *waited_ms < PATIENCE_MS; *waited_ms += POLL_MS)
        sleep_milliseconds(POLL_MS);
    return mailbox->answered == mailbox->asked;
}

/* All are posted before any answer is awaited, so that the ranks act at nearly the same time. */
static void post_letter(struct image *image, void *context)
{
    struct post *post = context;
    uint32_t rank = (uint32_t)image->view.root->process.rank;
    if (image->view.has_ended ||
        (post->selected->ranges.count && !rank_set_has(post->selected, rank)) ||
        !image_claim(image, true) || !await_answer(image, &post->waited_ms))
        return;
    uint32_t number = image->view.root->mailbox.asked + 1;
    if (write_in_mailbox(image, offsetof(struct mailbox, command), post->command,
                         strlen(post->command) + 1) &&
        write_in_mailbox(image, offsetof(struct mailbox, asked), &number, sizeof number)) {
        LIST_APPEND(post->letters,
                    (struct letter){rank, pool_printf(&post->pool, "%s", image->path)});
        rank_set_add(&post->ranks, rank, rank);
    }
}

static void collect_answers(const struct post *post, struct map *outcomes)
{
    int waited_ms = 0;
    for (size_t i = 0; i < post->letters.count; i++) {
        struct image image;
        const char *outcome = "no longer running";
        if (image_open(&image, post->letters.items[i].path) && image.view.root &&
            !image.view.has_ended) {
            if (!await_answer(&image, &waited_ms))
                outcome = "not answering; the command waits until the process goes on";
            else
                outcome =
                    view_flag(&image.view.root->mailbox.succeeded) ? OUTCOME_DONE : CANNOT_OBEY;
        }
        image_close(&image);
        rank_map_add(outcomes, outcome, post->letters.items[i].rank);
    }
}

static void take_answer(void *outcomes, uint32_t rank, const char *problem, struct cursor answer)
{
    (void)answer;
    rank_map_add(outcomes, problem ? problem : OUTCOME_DONE, rank);
}

void steer_ranks(struct study *study, const char *command, struct map *outcomes)
{
    struct post post = {.selected = &study->query->ranks, .command = command};
    struct contacts contacts = {0};
    leftovers_visit(study->run.folder, post_letter, &post);
    size_t position = 0;
    for (const struct profile *profile; (profile = study_next(study, &position));) {
        if (rank_set_has(&post.ranks, profile->rank))
            continue;
        const char *problem =
            process_is_running(&profile->process)
                ? contacts_add(&contacts, profile, study_host(study, profile->process.host))
                : "no longer running";
        if (problem)
            rank_map_add(outcomes, problem, profile->rank);
    }
    agents_ask(&contacts, study->run.folder, command, take_answer, outcomes);
    collect_answers(&post, outcomes);
    contacts_free(&contacts);
    free(post.letters.items);
    rank_set_free(&post.ranks);
    pool_free(&post.pool);
}
