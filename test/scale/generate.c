/* Writes a large run quickly: generate native|tau FOLDER RANKS TIMERS
 *
 * Every time varies from rank to rank by up to 10%, and the wait in MPI_Allreduce makes up the
 * difference. Ranks are of four planted kinds, which test/support/generated.py repeats. For checks,
 * the exact sum of each timer's exclusive microseconds goes to standard output. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "lib/base/hash.h"
#include "lib/format/chunk.h"
#include "lib/format/encode.h"

#define RANKS_ON_A_HOST 64
#define TICKS_IN_A_MICROSECOND 2500
#define RUN_US 100000000
#define WORK_US 50000000
#define SLOT_SIZE 4096
#define TIMERS_IN_A_STAGE 12

enum {
    ROOT,
    WAIT,
    SEND,
    WRITE,
    FIRST_TIMER
};

struct timer {
    char name[48];
    const char *group;
    unsigned parent;
    double weight;
    bool present;
    uint64_t calls, child_calls, own_us, all_us, sum_us;
    unsigned row;
};

static struct timer *timers;
static unsigned timer_count, rank_count;

static double uniform(uint64_t first, uint64_t second)
{
    return (double)(hash_mix(hash_mix(hash_mix(1, first), second), 7) >> 11) * 0x1p-53;
}

static void name_timers(void)
{
    static const char *const parts[] = {"solver::smooth", "mesh::refine", "halo::pack", "eos::mix"};
    timers[ROOT] = (struct timer){.name = ROOT_NAME, .group = GROUP_DEFAULT};
    timers[WAIT] = (struct timer){.name = "MPI_Allreduce", .group = GROUP_MPI};
    timers[SEND] = (struct timer){.name = "MPI_Send", .group = GROUP_MPI};
    timers[WRITE] = (struct timer){.name = "write_output", .group = GROUP_USER};
    double total = 0;
    for (unsigned i = FIRST_TIMER; i < timer_count; i++) {
        struct timer *timer = &timers[i];
        unsigned place = (i - FIRST_TIMER) % TIMERS_IN_A_STAGE;
        snprintf(timer->name, sizeof timer->name, "%s_level_%u", parts[i % 4], i);
        timer->group = i == FIRST_TIMER ? GROUP_PHASE : GROUP_USER;
        timer->parent = place == 0 ? ROOT : place % 4 == 1 ? i - place : i - 1;
        total += timer->weight = 1.0 / (i + 4);
    }
    for (unsigned i = FIRST_TIMER; i < timer_count; i++)
        timers[i].weight /= total;
}

static void measure(unsigned rank)
{
    bool slow = rank == rank_count / 3, idle = rank == rank_count - 2;
    bool writes = rank % 8 == 0 && !slow && !idle;
    double pace = (slow ? 1.6 : idle ? 0.3 : 1) * (0.98 + 0.04 * uniform(rank, UINT32_MAX));
    uint64_t busy_us = 0;
    for (unsigned i = 0; i < timer_count; i++) {
        struct timer *timer = &timers[i];
        double usual = i == WRITE ? 25e6 : i == SEND ? 3e6 : i == ROOT ? 1e5 : 0;
        double noise = 0.9 + 0.2 * uniform(rank, i);
        /* Ranks differ in their lists of names too, as those of real programs do. */
        timer->present = i == WRITE ? writes : i + 1 < timer_count || rank % 3 != 1;
        timer->calls = i == ROOT ? 1 : (uint64_t)(noise * (100 + 9 * (i % 100)));
        timer->own_us = (uint64_t)(noise * (usual + pace * timer->weight * WORK_US));
        timer->child_calls = timer->all_us = 0;
        busy_us += timer->present ? timer->own_us : 0;
    }
    timers[WAIT].own_us = RUN_US - busy_us;
    for (unsigned i = timer_count; i-- > 0;) {
        struct timer *timer = &timers[i];
        if (!timer->present)
            continue;
        timer->sum_us += timer->own_us;
        timer->all_us += timer->own_us;
        timers[timer->parent].all_us += i ? timer->all_us : 0;
        timers[timer->parent].child_calls += i ? timer->calls : 0;
    }
}

#define ENCODE(out, ...)                                                                           \
    encode_all(out, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / 8)

static void encode_all(struct buffer *out, const uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        encode_uint(out, values[i]);
}

static uint64_t ticks(uint64_t microseconds)
{
    return microseconds * TICKS_IN_A_MICROSECOND;
}

static void encode_timers(struct buffer *payload, struct buffer *part)
{
    unsigned rows = 0;
    for (struct timer *timer = timers; timer < timers + timer_count; timer++) {
        timer->row = rows;
        rows += timer->present;
        if (timer->present)
            encode_pair(part, timer->name, timer->group);
    }
    encode_section(payload, SECTION_NAMES, part);
    ENCODE(part, 0, 0, 0, rows);
    for (const struct timer *timer = timers; timer < timers + timer_count; timer++)
        if (timer->present)
            ENCODE(part, timer->row - timers[timer->parent].row, timer->row, timer->calls,
                   ticks(timer->all_us));
    encode_section(payload, SECTION_TREE, part);
}

static void encode_mpi(struct buffer *payload, struct buffer *part, unsigned rank)
{
    encode_uint(part, 0);
    for (unsigned i = WAIT; i <= SEND; i++) {
        uint64_t calls = timers[i].calls, each = ticks(timers[i].own_us) / calls;
        ENCODE(part, i, 1, 0, UINT64_C(0x1000) * i, 8 * calls, 0, each, each, 1,
               duration_bucket(each), calls);
    }
    encode_section(payload, SECTION_MPI_CALLS, part);
    encode_uint(part, 0);
    for (uint64_t step = 1; step <= 1024; step *= 32)
        ENCODE(part, 2 * ((rank + step) % rank_count), 14, 0, 100, 800, 8, 8);
    encode_section(payload, SECTION_FLOWS, part);
}

static void encode_rank(struct buffer *out, unsigned rank)
{
    static struct buffer payload, part;
    char host[32];
    snprintf(host, sizeof host, "node%04u", rank / RANKS_ON_A_HOST);
    buffer_clear(&payload);
    encode_text(&part, host);
    ENCODE(&part, 1000 + rank, rank_count, STATUS_COMPLETE, 0, 0, ticks(1000000), ticks(RUN_US), 0,
           ticks(RUN_US), ticks(timers[WAIT].own_us + timers[SEND].own_us), 25000);
    encode_section(&payload, SECTION_PROCESS, &part);
    encode_pair(&part, "clock", "tsc");
    encode_pair(&part, METADATA_PREFIX "rack", host);
    encode_section(&payload, SECTION_ATTRIBUTES, &part);
    encode_timers(&payload, &part);
    encode_mpi(&payload, &part, rank);
    encode_uint(&part, 0);
    encode_text(&part, "residual");
    ENCODE(&part, 0, 1);
    for (int i = 0; i < 4; i++)
        encode_real(&part, i < 3 ? uniform(rank, 0) : 0);
    encode_section(&payload, SECTION_EVENTS, &part);
    encode_text(&part, "out.dat");
    ENCODE(&part, WRITE, timers[WRITE].calls, ticks(timers[WRITE].own_us), 1 << 30);
    if (timers[WRITE].present)
        encode_section(&payload, SECTION_IO, &part);
    buffer_clear(&part);

    static const char zeros[SLOT_SIZE];
    chunk_append(out,
                 (struct chunk_header){.kind = CHUNK_PROFILE, .rank = rank, .thread = CHUNK_ALL},
                 &payload);
    buffer_append(out, zeros, -out->size % SLOT_SIZE);
}

static FILE *create(const char *folder, const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "w");
    if (!file) {
        perror(path);
        exit(1);
    }
    return file;
}

static bool write_native(const char *folder)
{
    struct buffer out = {0}, facts = {0};
    char size[16];
    snprintf(size, sizeof size, "%u", rank_count);
    encode_pair(&facts, "program", "generated");
    encode_pair(&facts, "ranks", size);
    chunk_append(&out,
                 (struct chunk_header){.kind = CHUNK_RUN, .rank = CHUNK_ALL, .thread = CHUNK_ALL},
                 &facts);
    FILE *file = create(folder, RUN_FILE);
    bool fine = fwrite(out.bytes, out.size, 1, file) == 1;
    fine &= fclose(file) == 0;
    file = create(folder, PROFILE_FILE);
    for (unsigned rank = 0; rank < rank_count && fine; rank++) {
        measure(rank);
        buffer_clear(&out);
        encode_rank(&out, rank);
        fine = fwrite(out.bytes, out.size, 1, file) == 1;
    }
    buffer_free(&out);
    buffer_free(&facts);
    return fclose(file) == 0 && fine;
}

/* A flat profile with as much metadata as TAU writes. */
static bool write_tau_rank(const char *folder, unsigned rank)
{
    char name[32];
    snprintf(name, sizeof name, "profile.%u.0.0", rank);
    FILE *file = create(folder, name);
    unsigned count = 0;
    for (unsigned i = 0; i < timer_count; i++)
        count += timers[i].present;
    fprintf(file,
            "%u templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls # "
            "<metadata><attribute><name>Metric Name</name><value>TIME</value></attribute>"
            "<attribute><name>Hostname</name><value>node%04u</value></attribute>",
            count, rank / RANKS_ON_A_HOST);
    for (int i = 0; i < 78; i++)
        fprintf(file, "<attribute><name>TAU_SETTING_%d</name><value>off</value></attribute>", i);
    fputs("</metadata>\n", file);
    for (const struct timer *timer = timers; timer < timers + timer_count; timer++) {
        bool is_mpi = strcmp(timer->group, GROUP_MPI) == 0;
        if (timer->present)
            fprintf(file,
                    "\"%s%s\" %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " 0 GROUP=\"%s\" \n",
                    timer == timers ? ".TAU application" : timer->name, is_mpi ? "()  " : "",
                    timer->calls, timer->child_calls, timer->own_us, timer->all_us,
                    is_mpi ? GROUP_MPI : "TAU_USER");
    }
    fputs("0 aggregates\n", file);
    return fclose(file) == 0;
}

static bool write_tau(const char *folder)
{
    for (unsigned rank = 0; rank < rank_count; rank++) {
        measure(rank);
        if (!write_tau_rank(folder, rank))
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc == 5) {
        rank_count = (unsigned)strtoul(argv[3], NULL, 10);
        timer_count = (unsigned)strtoul(argv[4], NULL, 10);
    }
    if (rank_count == 0 || timer_count <= FIRST_TIMER + 1) {
        fputs("usage: generate native|tau FOLDER RANKS TIMERS\n", stderr);
        return 2;
    }
    timers = calloc(timer_count, sizeof *timers);
    if (!timers)
        return 1;
    name_timers();
    mkdir(argv[2], 0777);
    if (!(strcmp(argv[1], "tau") == 0 ? write_tau(argv[2]) : write_native(argv[2]))) {
        perror(argv[2]);
        return 1;
    }
    for (unsigned i = 0; i < timer_count; i++)
        printf("%s %" PRIu64 "\n", timers[i].name, timers[i].sum_us);
    return 0;
}
