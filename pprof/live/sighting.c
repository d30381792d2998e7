#include "pprof/live/sighting.h"

#include <stdlib.h>

#include "lib/format/monitor.h"
#include "pprof/live/agents.h"
#include "pprof/model/leftovers.h"
#include "pprof/model/status.h"
#include "pprof/util/rank_map.h"

struct search {
    struct study *study;
    void (*visit)(void *context, const struct sighting *sighting);
    void *context;
    struct decoder decoder;
    struct profile profile;
    struct rank_set local, unanswered;
    struct map problems;
};

static void note_if_living(struct image *image, void *local)
{
    uint32_t rank = (uint32_t)image->view.root->process.rank;
    if (!image->view.has_ended)
        rank_set_add(local, rank, rank);
}

static bool read_load(struct cursor *answer, struct host_load *load)
{
    const unsigned char *end = memchr(answer->at, '\n', cursor_left(answer));
    if (!end)
        return false;
    char *at = (char *)answer->at;
    uint64_t *fields[] = {&load->busy_ticks, &load->all_ticks, &load->memory,
                          &load->available_memory};
    for (size_t i = 0; i < COUNT_OF(fields) && *at == ' '; i++)
        *fields[i] = strtoull(at, &at, 10);
    answer->at = end + 1;
    return true;
}

static void take_snapshot(void *context, uint32_t rank, const char *problem, struct cursor answer)
{
    struct search *search = context;
    struct sighting sighting = {.profile = &search->profile, .is_fresh = true};
    struct chunk chunk;
    if (!problem && read_load(&answer, &sighting.load) &&
        chunk_scan(&answer, &chunk) == SCAN_CHUNK && chunk.header.rank == rank &&
        chunk_is_intact(&chunk) &&
        decoder_read(&search->decoder, chunk.payload, &search->profile)) {
        search->profile.rank = rank;
        search->visit(search->context, &sighting);
        return;
    }
    rank_map_add(&search->problems, problem ? problem : "sending a damaged snapshot", rank);
    rank_set_add(&search->unanswered, rank, rank);
}

static void visit_those_at_hand(struct search *search, struct contacts *contacts)
{
    struct host_load load = host_load();
    size_t position = 0;
    for (const struct profile *profile; (profile = study_next(search->study, &position));) {
        bool is_running = process_is_running(&profile->process);
        bool is_local = is_running && rank_set_has(&search->local, profile->rank);
        if (is_running && !is_local) {
            const char *problem =
                contacts_add(contacts, profile, study_host(search->study, profile->process.host));
            if (!problem)
                continue;
            rank_map_add(&search->problems, problem, profile->rank);
        }
        search->visit(search->context, &(struct sighting){profile, is_local, load});
    }
}

void sight_ranks(struct study *study, void (*visit)(void *context, const struct sighting *sighting),
                 void *context)
{
    struct search search = {.study = study,
                            .visit = visit,
                            .context = context,
                            .decoder.catalog = &study->run.catalog,
                            .problems = EMPTY_RANK_MAP};
    struct contacts contacts = {0};
    leftovers_visit(study->run.folder, note_if_living, &search.local);
    visit_those_at_hand(&search, &contacts);
    agents_ask(&contacts, study->run.folder, COMMAND_SNAPSHOT, take_snapshot, &search);
    size_t position = 0;
    for (const struct profile *profile;
         search.unanswered.ranges.count && (profile = study_next(study, &position));)
        if (rank_set_has(&search.unanswered, profile->rank))
            visit(context, &(struct sighting){.profile = profile});

    for (size_t i = 0; i < search.problems.count; i++)
        messages_add(study->messages, SEVERITY_WARNING, "%s, shown as of the last checkpoint: %s",
                     rank_set_phrase(map_value(&search.problems, i), &study->pool),
                     (const char *)map_key(&search.problems, i));
    rank_map_free(&search.problems);
    contacts_free(&contacts);
    rank_set_free(&search.local);
    rank_set_free(&search.unanswered);
    profile_free(&search.profile);
    decoder_free(&search.decoder);
}
