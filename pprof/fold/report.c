#include "pprof/fold/report.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/settings.h"
#include "pprof/fold/pictures.h"
#include "pprof/structure/preemption.h"
#include "pprof/structure/reports.h"
#include "pprof/util/folder.h"
#include "pprof/util/units.h"

#define USUAL_SLICES 100
#define SLICES_IN_TEXT 20
#define MOST_SLICES 1000
#define RANKS_IN_TEXT 8
#define SHORTAGES_NAMED 4
#define BLURRING_WAIT 0.1 /* of an instance */

enum fold_output {
    OUTPUT_TABLE,
    OUTPUT_OVERVIEW,
    OUTPUT_GNUPLOT,
    OUTPUT_PARAVER,
};

struct fold_report {
    struct study *study; /* the first */
    size_t run_count;
    enum fold_output output;
    size_t slices;
    size_t room; /* for foldings of one run; the others are not made */
    struct fold_counters counters;
    struct fold_table table;
    LIST(struct folding) kept;
    size_t made;
    LIST(const char *) problems; /* of ranks that could not be folded */
    size_t problem_count;
};

static enum fold_view view_of(const struct query *query)
{
    return query->samples.objects || is_by(query, "object") ? VIEW_OBJECTS
           : is_by(query, "phase")                          ? VIEW_PHASES
           : is_by(query, "mode")                           ? VIEW_MODES
           : is_by(query, "sample")                         ? VIEW_SAMPLES
           : is_by(query, "address")                        ? VIEW_ADDRESSES
                                                            : VIEW_POSITIONS;
}

static bool choose_output(struct fold_report *report)
{
    struct study *study = report->study;
    const struct query *query = study->query;
    const char *format = query->export.to, *path = query->export.output;
    bool is_plain = !query->by && !query->samples.objects;
    if (path && !*path)
        return FAIL(study->messages, "-o needs a path, and was given an empty one");
    if (!format && path)
        format = has_suffix(path, ".prv") ? "paraver" : "gnuplot";
    if (format && !is_plain)
        return FAIL(study->messages,
                    "--by and --objects choose a table, but --to %s draws them all", format);
    if (query->structure.points > MOST_SLICES)
        return FAIL(study->messages, "--points takes at most %d", MOST_SLICES);
    report->output = !format
                         ? (is_plain && study->sink->for_people ? OUTPUT_OVERVIEW : OUTPUT_TABLE)
                     : strcmp(format, "paraver") == 0 ? OUTPUT_PARAVER
                                                      : OUTPUT_GNUPLOT;
    report->slices = query->structure.points             ? query->structure.points
                     : report->output == OUTPUT_OVERVIEW ? SLICES_IN_TEXT
                                                         : USUAL_SLICES;
    const size_t rooms[] = {[OUTPUT_TABLE] = SIZE_MAX,
                            [OUTPUT_OVERVIEW] =
                                query->ranks.ranges.count ? MOST_TASKS : RANKS_IN_TEXT,
                            [OUTPUT_GNUPLOT] = MOST_PANELS,
                            [OUTPUT_PARAVER] = MOST_TASKS};
    report->room = rooms[report->output];
    if (report->output == OUTPUT_TABLE || report->run_count == 1)
        return true;
    if (report->run_count > report->room)
        return FAIL(study->messages, "at most %zu runs fit side by side; --format csv takes more",
                    report->room);
    bool is_narrow = !query->ranks.ranges.count && report->output != OUTPUT_PARAVER;
    report->room = is_narrow ? 1 : report->room / report->run_count;
    return true;
}

static const char *whose(const struct fold_report *report, const struct folding *folding)
{
    struct pool *pool = &report->study->pool;
    return report->run_count > 1 ? pool_printf(pool, "rank %u of %s", folding->rank, folding->run)
                                 : pool_printf(pool, "rank %u", folding->rank);
}

static const char *heading_of(const struct fold_report *report, const struct folding *folding,
                              const char *letter)
{
    struct pool *pool = &report->study->pool;
    return pool_printf(pool, "%s%s: %s", letter, folding_name(folding, report->run_count > 1, pool),
                       folding_basis(folding, pool));
}

/* That the automatic rate takes in the first seconds of a busy thread. */
static double automatic_samples_in(double seconds)
{
    return LATER_SAMPLE_HZ * seconds +
           (FIRST_SAMPLE_HZ - LATER_SAMPLE_HZ) * fmin(seconds, SECONDS_AT_FIRST_SAMPLE_HZ);
}

static double automatic_seconds_for(double samples)
{
    return fmax(samples / FIRST_SAMPLE_HZ,
                (samples - (FIRST_SAMPLE_HZ - LATER_SAMPLE_HZ) * SECONDS_AT_FIRST_SAMPLE_HZ) /
                    LATER_SAMPLE_HZ);
}

static const char *remedy_for(const struct folding *folding, const struct samples *samples,
                              struct pool *pool)
{
    double seconds = fmax(1e-9 * (double)samples->trace->end, 1e-9);
    double hz = samples->hz ? samples->hz : automatic_samples_in(seconds) / seconds;
    double expected = folding->samples ? (double)folding->samples
                                       : folding->seconds * (double)folding->instances * hz;
    double factor = ENOUGH_SAMPLES / fmax(expected, 1e-9);
    if (factor <= 1 || factor * hz > 10000)
        return "run longer, and sample faster with --sample=HZ";
    double stretch = samples->hz ? factor : automatic_seconds_for(factor * hz * seconds) / seconds;
    return pool_printf(pool, "run %.1f times as long, or with --sample=%.0f",
                       ceil(stretch * 10) / 10, ceil(factor * hz / 100) * 100);
}

static const char *shortage_of(const struct fold_report *report, const struct folding *folding,
                               const struct samples *samples)
{
    struct pool *pool = &report->study->pool;
    uint64_t others = folding->all_samples - folding->samples;
    return pool_printf(pool,
                       "%s has %s sample%s in %s of its %s%s; %s more are needed for the %d that "
                       "make a picture: %s",
                       whose(report, folding), readable_count(folding->samples).text,
                       plural(folding->samples), readable_count(folding->instances).text,
                       folding->plural,
                       others ? pool_printf(pool, ", beside %s in outliers and other modes",
                                            readable_count(others).text)
                              : "",
                       readable_count(ENOUGH_SAMPLES - folding->samples).text, ENOUGH_SAMPLES,
                       remedy_for(folding, samples, pool));
}

/* NULL if there is none. */
static const char *problem_of(const struct fold_report *report, const struct folding *folding,
                              const struct samples *samples)
{
    struct pool *pool = &report->study->pool;
    size_t modes = folding->modes.found.count;
    if (!folding->modes.ns.count)
        return pool_printf(pool, "the trace of %s has no whole instance of the %s",
                           whose(report, folding), folding->title);
    if (folding->mode > modes)
        return pool_printf(pool, "%s has no mode %u, only %zu; `pprof fold --by mode` lists them",
                           whose(report, folding), folding->mode, modes);
    if (report->output == OUTPUT_TABLE && report->table.view == VIEW_MODES)
        return NULL;
    return folding->samples < FEWEST_SAMPLES
               ? pool_printf(pool, "too few samples: %s", shortage_of(report, folding, samples))
               : NULL;
}

static void take(struct fold_report *report, struct folding *folding, const struct samples *samples)
{
    struct study *study = report->study;
    bool is_list_of_modes = report->output == OUTPUT_TABLE && report->table.view == VIEW_MODES;
    if (!is_list_of_modes)
        folding_analyse(folding, report->slices);
    if (!is_list_of_modes && folding->samples < ENOUGH_SAMPLES)
        messages_add(study->messages, SEVERITY_NOTE, "this is rough: %s",
                     shortage_of(report, folding, samples));
    if (!is_list_of_modes && folding->modes.found.count > 1 && !study->query->structure.mode)
        messages_add(study->messages, SEVERITY_NOTE,
                     "the %s come in several modes, of which %s is folded; --by mode "
                     "lists them, and --mode N takes another",
                     folding->plural,
                     folding->mode == 1 ? "the most frequent" : "one that did not wait for a core");
    preemption_tell(folding->waited_s, folding->seconds, "that time is left out", study->messages);
    preemption_tell(folding->absorbed_s, folding->seconds, "that blurs the positions",
                    study->messages);
    report->made++;
    if (report->output != OUTPUT_TABLE) {
        LIST_APPEND(report->kept, *folding);
        return;
    }
    fold_table_put(&report->table, folding, heading_of(report, folding, ""));
    folding_free(folding);
}

static bool is_blurred(const struct folding *folding)
{
    return folding->absorbed_s > BLURRING_WAIT * folding->seconds;
}

/* The mode that was asked for, or else the most frequent that waits for a core do not blur. */
static void project(struct folding *folding, const struct subject *subject, size_t place)
{
    size_t wanted = subject->recording->study->query->structure.mode;
    folding_project(folding, subject, place,
                    wanted > UINT32_MAX ? UINT32_MAX
                    : wanted            ? (uint32_t)wanted
                                        : 1);
    for (uint32_t mode = 2; !wanted && is_blurred(folding) && mode <= folding->modes.found.count;
         mode++) {
        struct folding other;
        folding_project(&other, subject, place, mode);
        bool is_better = !is_blurred(&other) && other.samples >= FEWEST_SAMPLES;
        folding_free(is_better ? folding : &other);
        if (is_better)
            *folding = other;
    }
}

static void fold_run(struct fold_report *report, struct subject *subject)
{
    struct recording *recording = subject->recording;
    const struct traced_part *part = &recording->part;
    struct rank_set without_loop = {0};
    size_t place = 0, before = report->made;
    for (; place < part->threads.count && report->made - before < report->room &&
           !sink_is_closed(report->study->sink);
         place = end_of_rank(part, place)) {
        uint32_t rank = rank_at(part, place);
        if (!subject_visit_rank(subject, place)) {
            rank_set_add(&without_loop, rank, rank);
            continue;
        }
        struct folding folding;
        project(&folding, subject, place);
        const char *problem = problem_of(report, &folding, &recording->samples);
        if (!problem) {
            take(report, &folding, &recording->samples);
            continue;
        }
        if (report->problem_count++ < SHORTAGES_NAMED)
            LIST_APPEND(report->problems, problem);
        folding_free(&folding);
    }
    if (without_loop.ranges.count) {
        LIST_APPEND(report->problems,
                    pool_printf(&report->study->pool, "%s; --region NAME folds a timer",
                                lack_of_loop(recording, &without_loop)));
        report->problem_count++;
    }
    if (place < part->threads.count && report->made - before == report->room)
        messages_add(
            report->study->messages, SEVERITY_NOTE,
            "only the first %s shown; choose others with --ranks, or all with --format csv",
            report->room == 1 ? "rank of each run is"
                              : pool_printf(&report->study->pool, "%zu ranks are", report->room));
    rank_set_free(&without_loop);
}

static void put_view(struct fold_report *report, enum fold_view view, const struct folding *folding,
                     const char *heading)
{
    struct fold_table table = fold_table_open(view, &report->counters, report->study);
    fold_table_put(&table, folding, heading);
    table_finish(&table.table);
}

static void put_overview(struct fold_report *report)
{
    size_t count = report->kept.count;
    for (size_t i = 0; i < count; i++) {
        const struct folding *folding = &report->kept.items[i];
        put_view(report, VIEW_PHASES, folding,
                 heading_of(report, folding,
                            count != 2 ? ""
                            : i        ? "B. "
                                       : "A. "));
        if (count == 1)
            put_view(report, VIEW_POSITIONS, folding, "From start to end");
        if (count <= 2)
            put_view(report, VIEW_OBJECTS, folding, "Data in each phase");
        if (count == 1 && folding->modes.found.count > 1)
            put_view(report, VIEW_MODES, folding, "Modes");
    }
    if (count == 2)
        put_side_by_side(report->kept.items, &report->counters, report->study);
    if (count > 2)
        messages_add(report->study->messages, SEVERITY_HINT,
                     "name one rank to see it in full, or two to compare them");
}

static bool conclude(struct fold_report *report)
{
    struct study *study = report->study;
    for (size_t i = 0; i < report->problems.count; i++)
        messages_add(study->messages, report->made ? SEVERITY_WARNING : SEVERITY_ERROR, "%s",
                     report->problems.items[i]);
    if (report->made && report->problem_count > report->problems.count)
        messages_add(study->messages, SEVERITY_WARNING, "%zu more ranks could not be folded",
                     report->problem_count - report->problems.count);
    struct fold_set set = {study, &report->counters, report->kept.items, report->kept.count,
                           report->run_count > 1};
    if (report->output == OUTPUT_TABLE && !report->made)
        free(report->table.table.columns.items);
    else if (report->output == OUTPUT_TABLE && !table_finish(&report->table.table))
        messages_add(study->messages, SEVERITY_NOTE,
                     "no data address was sampled there; without precise sampling, only the first "
                     "touch of a page is seen");
    else if (report->output == OUTPUT_OVERVIEW)
        put_overview(report);
    return report->made && (report->output != OUTPUT_GNUPLOT || fold_write_gnuplot(&set)) &&
           (report->output != OUTPUT_PARAVER || fold_write_paraver(&set));
}

static bool open_sampled(struct recording *recording, struct study *study)
{
    if (recording_open(recording, study))
        return recording_open_samples(recording, true);
    /* A run without a trace lacks the samples too, and those are what to ask for. */
    struct samples samples;
    struct messages about_samples = {0};
    if (!samples_open(&samples, &study->run, NULL, &study->query->ranks, &about_samples) &&
        !query_has_window(&study->query->trace)) {
        map_clear(&study->messages->texts[SEVERITY_ERROR]);
        messages_add(study->messages, SEVERITY_ERROR, "%s",
                     (const char *)map_key(&about_samples.texts[SEVERITY_ERROR], 0));
    }
    samples_close(&samples);
    messages_clear(&about_samples);
    return false;
}

bool report_folds_together(struct study *studies, size_t count)
{
    struct fold_report report = {.study = studies, .run_count = count};
    struct recording *recordings = allocate(count, sizeof *recordings);
    struct subject *subjects = allocate(count, sizeof *subjects);
    bool is_ready = choose_output(&report);
    size_t opened = 0;
    for (; is_ready && opened < count; opened++) {
        is_ready = open_sampled(&recordings[opened], &studies[opened]) &&
                   subject_open(&subjects[opened], &recordings[opened]);
        fold_counters_add(&report.counters, &studies[opened].run.catalog);
    }
    if (is_ready && report.output == OUTPUT_TABLE)
        report.table = fold_table_open(view_of(studies->query), &report.counters, studies);
    for (size_t i = 0; is_ready && i < count; i++)
        fold_run(&report, &subjects[i]);
    bool is_made = is_ready && conclude(&report);
    for (size_t i = 0; i < report.kept.count; i++)
        folding_free(&report.kept.items[i]);
    for (size_t i = 0; i < opened; i++) {
        subject_close(&subjects[i]);
        recording_close(&recordings[i]);
    }
    free(report.kept.items);
    free(report.problems.items);
    map_clear(&report.counters.names);
    free(recordings);
    free(subjects);
    return is_made;
}

bool report_fold(struct study *study)
{
    return report_folds_together(study, 1);
}
