#include "pprof/import/tau_source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pprof/import/tau_metadata.h"
#include "pprof/import/tau_xml.h"
#include "pprof/util/folder.h"
#include "pprof/util/order.h"

#define PARTS_ASKED_FOR_FACTS 16

/* TAU gives these in microseconds. The clocks on the wall come first. */
static const char *const clocks[] = {
    "TIME",          "GET_TIME_OF_DAY", "CLOCK_GET_TIME", "LINUX_TIMERS",   "P_WALL_CLOCK_TIME",
    "BGL_TIMERS",    "BGP_TIMERS",      "BGQ_TIMERS",     "CRAY_TIMERS",    "SGI_TIMERS",
    "TAU_MPI_WTIME", "TAUGPU_TIME",     "CPU_TIME",       "P_VIRTUAL_TIME", "JAVA_CPU_TIME",
};

static size_t rank_as_clock(const char *name)
{
    size_t rank = 0;
    while (rank < COUNT_OF(clocks) && strcasecmp(name, clocks[rank]) != 0)
        rank++;
    return rank;
}

static bool is_time(const char *name)
{
    return rank_as_clock(name) < COUNT_OF(clocks) || has_suffix(name, "_TIME");
}

uint32_t tau_column_of(const struct tau_source *source, uint32_t id)
{
    for (uint32_t i = 0; i < source->metrics.count; i++)
        if (source->metrics.items[i].id == id)
            return i;
    return NO_INDEX;
}

bool tau_add_metric(struct tau_source *source, struct span name, uint32_t id,
                    struct messages *messages)
{
    if (tau_column_of(source, id) != NO_INDEX)
        return true;
    if (source->metrics.count == TAU_METRIC_LIMIT) {
        messages_add(messages, SEVERITY_WARNING, "only the first %d of TAU's metrics are read",
                     TAU_METRIC_LIMIT);
        return false;
    }
    const char *text = pool_copy(&source->pool, name.at, span_size(name));
    LIST_APPEND(source->metrics, (struct tau_metric){text, id, is_time(text)});
    return true;
}

static void put_best_clock_first(struct tau_source *source, struct messages *messages)
{
    struct tau_metric *metrics = source->metrics.items;
    size_t best = 0;
    for (size_t i = 1; i < source->metrics.count; i++)
        if (rank_as_clock(metrics[i].name) < rank_as_clock(metrics[best].name) ||
            metrics[i].is_time > metrics[best].is_time)
            best = i;
    struct tau_metric clock = metrics[best];
    memmove(metrics + 1, metrics, best * sizeof *metrics);
    metrics[0] = clock;
    if (!clock.is_time)
        messages_add(messages, SEVERITY_WARNING,
                     "TAU measured no time in this run, so all times are shown as 0; "
                     "`pprof flat --sort %s` ranks the timers",
                     clock.name);
    else if (rank_as_clock(clock.name) >= rank_as_clock("CPU_TIME"))
        messages_add(messages, SEVERITY_NOTE, "the times are TAU's %s, not those of the wall clock",
                     clock.name);
}

static int by_place(const void *first, const void *second, void *source)
{
    const struct tau_part *a = first;
    const struct tau_part *b = second;
    if (a->place.node != b->place.node)
        return COMPARE(a->place.node, b->place.node);
    if (a->place.context != b->place.context)
        return COMPARE(a->place.context, b->place.context);
    if (a->place.thread != b->place.thread)
        return COMPARE(a->place.thread, b->place.thread);
    if (a->metric != b->metric)
        return COMPARE(tau_column_of(source, a->metric), tau_column_of(source, b->metric));
    return a->offset != b->offset ? COMPARE(a->offset, b->offset) : strcmp(a->path, b->path);
}

static void list_members(struct tau_source *source, struct messages *messages)
{
    struct tau_part *parts = source->parts.items;
    size_t count = source->parts.count;
    qsort_r(parts, count, sizeof *parts, by_place, source);
    bool has_ranks = parts[count - 1].place.node >= 0;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].place.node < 0 && has_ranks)
            messages_add(messages, SEVERITY_NOTE,
                         "%s is left out where it describes node -1, which is no rank",
                         parts[i].path);
        else if (i == 0 || parts[i].place.node != parts[i - 1].place.node)
            LIST_APPEND(source->members, i);
    }
    LIST_APPEND(source->members, count);
}

static const char *read_range(int file, const struct tau_part *part, size_t most,
                              struct tau_storage *storage, struct span *text)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "it is not a plain file";
    uint64_t whole = part->kind == TAU_TEXT ? (uint64_t)status.st_size : part->size;
    if (whole > TAU_PART_LIMIT)
        return "one thread's profile may have at most 1 GiB";
    size_t size = whole < most ? (size_t)whole : most;
    storage->bytes = reserve(storage->bytes, &storage->capacity, size, 1);
    ssize_t got = read_at(file, storage->bytes, size, part->offset);
    if (got < 0)
        return strerror(errno);
    size_t done = (size_t)got;
    if (!memchr(storage->bytes, '\n', done))
        for (size_t i = 0; i < done; i++)
            if (storage->bytes[i] == '\r')
                storage->bytes[i] = '\n';
    *text = (struct span){storage->bytes, storage->bytes + done};
    return NULL;
}

const char *tau_load(const struct tau_part *part, size_t most, struct tau_storage *storage,
                     struct span *text)
{
    *text = span_of("");
    /* Without O_NONBLOCK, a pipe with the right name would hang the report. */
    int file = open(part->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return strerror(errno);
    const char *problem = read_range(file, part, most, storage, text);
    close(file);
    return problem;
}

static void describe_run(struct tau_source *source)
{
    struct tau_storage storage = {0};
    struct tau_metadata metadata = {0};
    size_t first = source->members.items[0];
    for (size_t i = first; i < source->parts.count && i < first + PARTS_ASKED_FOR_FACTS &&
                           metadata.attributes.size == 0;
         i++) {
        struct span text;
        if (!tau_load(&source->parts.items[i], SIZE_MAX, &storage, &text))
            tau_metadata_read(&metadata, text);
    }
    source->host = pool_printf(&source->pool, "%s", buffer_text(&metadata.facts[TAU_HOST]));
    source->started_us = metadata.started_us;
    source->ended_us = metadata.ended_us;
    tau_metadata_describe_run(&metadata, tau_member_rank(source, tau_member_count(source) - 1) + 1,
                              &source->facts);
    tau_metadata_free(&metadata);
    free(storage.bytes);
}

static bool explain_lack_of_parts(const char *path, struct messages *messages)
{
    const struct map *damage = &messages->texts[SEVERITY_DAMAGE];
    return FAIL(messages, "%s holds no readable TAU profile (%s)", path,
                damage->count ? (const char *)map_key(damage, 0) : "it describes no thread");
}

struct tau_source *tau_open(const char *path, struct messages *messages)
{
    struct tau_source *source = allocate(1, sizeof *source);
    if (!tau_find_files(source, path, messages) ||
        !((source->parts.count && source->metrics.count) ||
          explain_lack_of_parts(path, messages))) {
        tau_close(source);
        return NULL;
    }
    put_best_clock_first(source, messages);
    list_members(source, messages);
    describe_run(source);
    return source;
}

void tau_close(struct tau_source *source)
{
    free(source->parts.items);
    free(source->members.items);
    free(source->metrics.items);
    tau_definitions_clear(&source->shared);
    buffer_free(&source->facts);
    pool_free(&source->pool);
    free(source);
}

size_t tau_member_count(const struct tau_source *source)
{
    return source->members.count - 1;
}

uint32_t tau_member_rank(const struct tau_source *source, size_t member)
{
    int32_t node = source->parts.items[source->members.items[member]].place.node;
    return node < 0 ? 0 : (uint32_t)node;
}

const struct buffer *tau_facts(const struct tau_source *source)
{
    return &source->facts;
}
