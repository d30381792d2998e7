#include "pprof/live/screen.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/util/units.h"

#define USUAL_TIMERS 10
#define USUAL_PLACES 20
#define MOST_HOSTS 4
#define RANGES_SHOWN 4
#define LINES_BESIDE_ROWS 12
/* A group of ranks stands out if it is at most this share of the largest. */
#define ODD_SHARE 0.5

static struct activity change(struct activity now, const struct activity *then)
{
    if (!then)
        return now;
    /* An open timer's time is an estimate, which a later look may undercut. */
    return (struct activity){fmax(0, now.seconds - then->seconds), fmax(0, now.mpi_s - then->mpi_s),
                             now.calls - then->calls, now.bytes_sent - then->bytes_sent,
                             now.bytes_received - then->bytes_received};
}

static struct activity change_of_rank(const struct rank_state *state, const struct frame *before)
{
    const struct rank_state *earlier = frame_rank(before, state->rank);
    return change(state->activity, earlier ? &earlier->activity : NULL);
}

static struct activity change_of_job(const struct frame *frame, const struct frame *before)
{
    struct activity sum = {0};
    for (size_t i = 0; i < frame->ranks.count; i++) {
        struct activity rank = change_of_rank(&frame->ranks.items[i], before);
        sum.seconds += rank.seconds;
        sum.mpi_s += rank.mpi_s;
    }
    return sum;
}

static struct cell text_of(const struct frame *frame, uint32_t number)
{
    const char *text = map_key(&frame->texts, number);
    return text_cell(*text ? text : NULL);
}

struct gathering {
    struct rank_set ranks;
    size_t count;
    double still_s, age_s; /* the least and the most of any rank */
};

struct gathering_key {
    uint32_t status, place, is_main;
};

static struct gathering *gather(struct map *gatherings, struct gathering_key key, uint32_t rank)
{
    struct gathering *gathering = map_get(gatherings, &key, sizeof key);
    gathering->count += !rank_set_has(&gathering->ranks, rank);
    rank_set_add(&gathering->ranks, rank, rank);
    return gathering;
}

/* Returns the size of the largest group of main threads. */
static size_t gather_ranks(struct map *gatherings, const struct frame *frame)
{
    size_t largest = 0;
    for (size_t i = 0; i < frame->ranks.count; i++) {
        const struct rank_state *state = &frame->ranks.items[i];
        struct gathering *gathering = gather(
            gatherings, (struct gathering_key){state->status, state->place, true}, state->rank);
        double still_s = state->wall_s - state->changed_s;
        gathering->still_s = gathering->count == 1 ? still_s : fmin(gathering->still_s, still_s);
        gathering->age_s = fmax(gathering->age_s, state->is_running ? state->age_s : 0);
        largest = gathering->count > largest ? gathering->count : largest;
    }
    for (size_t i = 0; i < frame->threads.count; i++) {
        const struct thread_state *thread = &frame->threads.items[i];
        gather(gatherings, (struct gathering_key){0, thread->place, false}, thread->rank);
    }
    return largest;
}

static const struct column place_columns[] = {
    COLUMN("order", NULL, UNIT_NUMBER, .ascending = true),
    COLUMN("count", "Ranks", UNIT_COUNT),
    COLUMN("ranks", "Which", UNIT_TEXT),
    COLUMN("status", "Status", UNIT_TEXT),
    COLUMN("still_s", "No call for", UNIT_SECONDS, .spare = SPARE_LAST),
    COLUMN("age_s", "Seen ago", UNIT_SECONDS),
    COLUMN("where", "Where", UNIT_TEXT, .label = true),
};

static struct cell positive_cell(double value)
{
    return value > 0 ? real_cell(value) : EMPTY_CELL;
}

static struct table sorted_table(struct study *study, const struct column *columns, size_t count,
                                 const char *order, size_t limit)
{
    static const struct query plain;
    struct table table = study_table(study, columns, count);
    table.query = &plain;
    table_choose_order(&table, order, study->messages);
    table.limit = limit;
    return table;
}

/* The smallest groups come first, so that a limit never hides the odd one out. */
static size_t show_places(struct study *study, const struct frame *frame, size_t limit)
{
    struct map gatherings = {.value_size = sizeof(struct gathering)};
    size_t largest = gather_ranks(&gatherings, frame);
    struct table table =
        sorted_table(study, place_columns, COUNT_OF(place_columns), "order", limit);
    for (size_t i = 0; i < gatherings.count; i++) {
        const struct gathering_key *key = map_key(&gatherings, i);
        struct gathering *gathering = map_value(&gatherings, i);
        bool is_odd = key->is_main && (double)gathering->count <= ODD_SHARE * (double)largest;
        TABLE_PUT(&table, count_cell(gathering->count + (key->is_main ? 0 : frame->ranks.count)),
                  count_cell(gathering->count),
                  text_cell(pool_printf(&table.pool, "%s%s",
                                        rank_set_text(&gathering->ranks, RANGES_SHOWN, &table.pool),
                                        is_odd ? " <--" : "")),
                  key->is_main ? text_of(frame, key->status) : text_cell("other thread"),
                  positive_cell(gathering->still_s), positive_cell(gathering->age_s),
                  text_of(frame, key->place));
        rank_set_free(&gathering->ranks);
    }
    table_flush(&table, gatherings.count > limit
                            ? pool_printf(&study->pool,
                                          "Where the ranks are (the %zu rarest of %zu places)",
                                          limit, gatherings.count)
                            : "Where the ranks are");
    map_clear(&gatherings);
    return table_finish(&table);
}

static const struct column timer_columns[] = {
    COLUMN("share", "Time", UNIT_SHARE),
    COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_EXTRA),
    COLUMN("calls_per_s", "Calls/s", UNIT_VALUE),
    COLUMN("sent_per_s", "Sent", UNIT_BANDWIDTH, .spare = SPARE_USEFUL),
    COLUMN("received_per_s", "Received", UNIT_BANDWIDTH, .spare = SPARE_DETAIL),
    COLUMN("name", "Name", UNIT_TEXT, .label = true, .names_timer = true),
};

static void show_timers(struct study *study, const struct frame *frame, struct frame *before,
                        size_t limit)
{
    double all_s = change_of_job(frame, before).seconds,
           period_s = all_s / (double)frame->ranks.count;
    struct table table =
        sorted_table(study, timer_columns, COUNT_OF(timer_columns), "share", limit);
    for (size_t i = 0; all_s > 0 && i < frame->timers.count; i++) {
        const char *name = map_key(&frame->timers, i);
        struct activity timer = change(*(const struct activity *)map_value(&frame->timers, i),
                                       map_get(&before->timers, name, strlen(name)));
        double share = timer.seconds / all_s, rate = (double)timer.calls / period_s;
        if (share >= 1e-6 || timer.calls > 0)
            TABLE_PUT(&table, real_cell(share), real_cell(fmin(share, 1)),
                      real_cell(rate < 100 ? round(100 * rate) / 100 : round(rate)),
                      positive_cell((double)timer.bytes_sent / period_s),
                      positive_cell((double)timer.bytes_received / period_s), text_cell(name));
    }
    table_flush(&table, pool_printf(&study->pool, "All ranks, %s %s",
                                    before->ranks.count ? "in the last" : "since the start, over",
                                    readable_seconds(period_s).text));
    table_finish(&table);
}

static struct cell cpu_cell(const struct frame *frame, struct frame *before, uint32_t host)
{
    const char *name = map_key(&frame->hosts, host);
    const struct host_load *now = map_value(&frame->hosts, host);
    const struct host_load *then = map_get(&before->hosts, name, strlen(name));
    if (!then->all_ticks || now->all_ticks <= then->all_ticks || now->busy_ticks < then->busy_ticks)
        return EMPTY_CELL;
    return real_cell(fmin(1, (double)(now->busy_ticks - then->busy_ticks) /
                                 (double)(now->all_ticks - then->all_ticks)));
}

static struct cell used_memory_cell(const struct host_load *load)
{
    return load->memory ? count_cell(load->memory - load->available_memory) : EMPTY_CELL;
}

static const struct column host_columns[] = {
    COLUMN("cpu", "CPU", UNIT_SHARE),
    COLUMN("share", "Memory", UNIT_SHARE),
    COLUMN("used", "Used", UNIT_BYTES),
    COLUMN("memory", "Of", UNIT_BYTES),
    COLUMN("host", "Host", UNIT_TEXT, .label = true),
};

static size_t show_hosts(struct study *study, const struct frame *frame, struct frame *before)
{
    struct table table =
        sorted_table(study, host_columns, COUNT_OF(host_columns), "share", MOST_HOSTS);
    for (uint32_t i = 0; i < frame->hosts.count; i++) {
        const struct host_load *load = map_value(&frame->hosts, i);
        if (load->memory)
            TABLE_PUT(&table, cpu_cell(frame, before, i),
                      real_cell(1 - (double)load->available_memory / (double)load->memory),
                      used_memory_cell(load), count_cell(load->memory),
                      text_cell(map_key(&frame->hosts, i)));
    }
    table_flush(&table,
                table_rows(&table) > MOST_HOSTS ? "Hosts with the least free memory" : "Hosts");
    return table_finish(&table);
}

static const struct column line_columns[] = {COLUMN("text", "", UNIT_PROSE, .label = true)};

static void show_heading(struct study *study, const struct frame *frame, const struct frame *before)
{
    double wall_s = 0;
    for (size_t i = 0; i < frame->ranks.count; i++)
        wall_s = fmax(wall_s, frame->ranks.items[i].wall_s);
    struct activity job = change_of_job(frame, before);
    struct table table = study_table(study, line_columns, COUNT_OF(line_columns));
    table.style = STYLE_HEADLESS;
    TABLE_PUT(&table,
              text_cell(pool_printf(
                  &table.pool, "%zu of %u rank%s running after %s%s%s", frame->running,
                  frame->job_size, plural(frame->job_size), readable_seconds(wall_s).text,
                  job.mpi_s > 0 ? "; in MPI " : "",
                  job.mpi_s > 0 ? readable_share(fmin(1, job.mpi_s / job.seconds)).text : "")));
    table_flush(&table, study->run.name);
    table_finish(&table);
}

void screen_show(struct study *study, const struct frame *frame, struct frame *before,
                 size_t height)
{
    size_t rows = height > LINES_BESIDE_ROWS + 4 ? height - LINES_BESIDE_ROWS : 4;
    show_heading(study, frame, before);
    size_t used = show_hosts(study, frame, before);
    used += show_places(study, frame,
                        study->query->limit ? study->query->limit
                        : height            ? rows / 2
                                            : USUAL_PLACES);
    size_t timers = !height ? USUAL_TIMERS : rows > used + 1 ? rows - used : 1;
    show_timers(study, frame, before, study->query->limit ? study->query->limit : timers);
}

static const struct column rank_columns[] = {
    COLUMN("rank", "Rank", UNIT_NUMBER),
    COLUMN("host", "Host", UNIT_TEXT),
    COLUMN("status", "Status", UNIT_TEXT),
    COLUMN("where", "Where", UNIT_TEXT),
    COLUMN("wall_s", NULL, UNIT_SECONDS),
    COLUMN("age_s", NULL, UNIT_SECONDS),
    COLUMN("still_s", NULL, UNIT_SECONDS),
    COLUMN("calls_per_s", NULL, UNIT_VALUE),
    COLUMN("mpi_share", NULL, UNIT_SHARE),
    COLUMN("sent_per_s", NULL, UNIT_BANDWIDTH),
    COLUMN("received_per_s", NULL, UNIT_BANDWIDTH),
    COLUMN("host_cpu", NULL, UNIT_SHARE),
    COLUMN("host_used_bytes", NULL, UNIT_BYTES),
};

void screen_list_ranks(struct study *study, const struct frame *frame, struct frame *before)
{
    struct table table = study_table(study, rank_columns, COUNT_OF(rank_columns));
    for (size_t i = 0; i < frame->ranks.count; i++) {
        const struct rank_state *state = &frame->ranks.items[i];
        struct activity rank = change_of_rank(state, before);
        TABLE_PUT(
            &table, count_cell(state->rank), text_cell(map_key(&frame->hosts, state->host)),
            text_of(frame, state->status), text_of(frame, state->place), real_cell(state->wall_s),
            real_cell(state->age_s), real_cell(state->wall_s - state->changed_s),
            ratio_cell((double)rank.calls, rank.seconds), ratio_cell(rank.mpi_s, rank.seconds),
            ratio_cell((double)rank.bytes_sent, rank.seconds),
            ratio_cell((double)rank.bytes_received, rank.seconds),
            cpu_cell(frame, before, state->host),
            used_memory_cell(map_value(&frame->hosts, state->host)));
    }
    table_finish(&table);
}
