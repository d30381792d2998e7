#include "pprof/advice/report.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/advice/findings.h"
#include "pprof/advice/traced.h"
#include "pprof/analysis/sites.h"

#define USUAL_THRESHOLD 5 /* percent of the run */
#define LEAST_COST_S 0.02
#define LEAST_COUNTED_COST_S 0.001
#define SHORTEST_S 1e-9
#define MUCH_COMMUNICATION 0.3
#define FINDINGS_ON_A_PAGE 6

static const struct {
    const char *word, *title;
} kinds[FINDING_KIND_COUNT] = {
    [FINDING_LOAD_IMBALANCE] = {"load_imbalance", "Load imbalance"},
    [FINDING_SERIAL_SECTION] = {"serial_section", "Serial section"},
    [FINDING_OUTLYING_HOST] = {"outlying_host", "Outlying host"},
    [FINDING_LATE_SENDER] = {"late_sender", "Late sender"},
    [FINDING_LATE_RECEIVER] = {"late_receiver", "Late receiver"},
    [FINDING_SMALL_MESSAGES] = {"small_messages", "Flood of small messages"},
    [FINDING_NEEDLESS_BARRIER] = {"needless_barrier", "Needless barrier"},
    [FINDING_THREAD_IMBALANCE] = {"thread_imbalance", "Uneven threads"},
    [FINDING_SLOW_IO] = {"slow_io", "Slow I/O"},
    [FINDING_MPI_MEMORY_GROWTH] = {"mpi_memory_growth", "MPI's memory grows"},
    [FINDING_LEAK] = {"leak", "Leak"},
    [FINDING_HANG] = {"hang", "Hang"},
};

/* Causes come before the waits that they explain. */
static void (*const checks[])(struct advice *advice) = {
    check_hang,    check_io,       check_hosts,         check_small_messages,
    check_balance, check_barriers, check_late_partners, check_moving_imbalance,
    check_threads, check_memory,
};

static const struct column columns[] = {
    COLUMN("finding", NULL, UNIT_TEXT),   COLUMN("name", NULL, UNIT_TEXT),
    COLUMN("file", NULL, UNIT_TEXT),      COLUMN("line", NULL, UNIT_NUMBER),
    COLUMN("cost_s", NULL, UNIT_SECONDS), COLUMN("advice", NULL, UNIT_TEXT),
    COLUMN("evidence", NULL, UNIT_TEXT),  COLUMN("command", NULL, UNIT_TEXT),
    COLUMN("share", NULL, UNIT_SHARE),    COLUMN("bytes", NULL, UNIT_BYTES),
    COLUMN("title", NULL, UNIT_TEXT),
};

static const struct column page_columns[] = {
    COLUMN("key", "", UNIT_TEXT),
    COLUMN("value", "", UNIT_PROSE, .label = true),
};

static int compare_costliest_first(const void *first, const void *second)
{
    const struct finding *a = first, *b = second;
    if (a->cost_s != b->cost_s)
        return a->cost_s < b->cost_s ? 1 : -1;
    if (a->bytes != b->bytes)
        return a->bytes < b->bytes ? 1 : -1;
    return strcmp(a->evidence, b->evidence);
}

static void put_rows(const struct advice *advice, size_t count)
{
    struct table table = study_table(advice->evidence.study, columns, COUNT_OF(columns));
    for (const struct finding *finding = advice->findings.items; count-- > 0; finding++) {
        bool has_line = finding->place && finding->place->line;
        TABLE_PUT(&table, text_cell(kinds[finding->kind].word), text_cell(finding->name),
                  text_cell(has_line ? finding->place->file : NULL),
                  has_line ? count_cell(finding->place->line) : EMPTY_CELL,
                  real_cell(finding->cost_s), text_cell(finding->advice),
                  text_cell(finding->evidence), text_cell(finding->command),
                  ratio_cell(finding->cost_s, advice->evidence.run_s),
                  finding->bytes ? count_cell(finding->bytes) : EMPTY_CELL,
                  text_cell(kinds[finding->kind].title));
    }
    table_finish(&table);
}

static const char *saving_of(struct advice *advice, const struct finding *finding)
{
    const char *time =
        PHRASE(advice, "up to %s, %s of the run", readable_seconds(finding->cost_s).text,
               readable_share(finding->cost_s / advice->evidence.run_s).text);
    const char *memory =
        PHRASE(advice, "%s on that rank", readable_bytes((double)finding->bytes).text);
    if (!finding->bytes)
        return time;
    return finding->cost_s > 0 ? PHRASE(advice, "%s, and %s", memory, time) : memory;
}

static const char *reason_for_none(struct advice *advice)
{
    struct readable run = readable_seconds(advice->evidence.run_s);
    return advice->evidence.run_s < 2 * advice->least_s && advice->least_s == LEAST_COST_S
               ? PHRASE(advice, "the run's %s are too short to tell a fault from jitter", run.text)
               : PHRASE(advice, "no known fault costs %s or more of the run's %s",
                        readable_seconds(advice->least_s).text, run.text);
}

static void put_page(struct advice *advice, size_t count)
{
    struct table table = study_table(advice->evidence.study, page_columns, COUNT_OF(page_columns));
    table.style = STYLE_HEADLESS;
    for (size_t i = 0; i < count; i++) {
        const struct finding *finding = &advice->findings.items[i];
        TABLE_PUT(&table, text_cell("Could save:"), text_cell(saving_of(advice, finding)));
        TABLE_PUT(&table, text_cell("Evidence:"), text_cell(finding->evidence));
        if (finding->place)
            TABLE_PUT(
                &table, text_cell("Source:"),
                text_cell(PHRASE(advice, "%s%s", place_text(finding->place, &table.pool),
                                 finding->is_place_of_wait ? ", where ranks wait for it" : "")));
        TABLE_PUT(&table, text_cell("Advice:"), text_cell(finding->advice));
        TABLE_PUT(&table, text_cell("Next:"), text_cell(finding->command));
        table_flush(&table, PHRASE(advice, "%zu. %s: %s", i + 1, kinds[finding->kind].title,
                                   finding->name));
    }
    if (count == 0)
        TABLE_PUT(&table, text_cell("No finding:"), text_cell(reason_for_none(advice)));
    table_finish(&table);
}

static void name_further_settings(struct study *study)
{
    static const char *const settings[] = {"setting.trace", "setting.heap", "setting.files"};
    const char *flags = "";
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *value = run_fact(&study->run, settings[i]);
        if (value && strcmp(value, "off") == 0)
            flags = pool_printf(&study->pool, "%s --%s", flags, strchr(settings[i], '.') + 1);
    }
    if (*flags)
        messages_add(study->messages, SEVERITY_NOTE, "`profrun%s` would give advise more to go on",
                     flags);
}

static void explain_limits(struct advice *advice, size_t shown)
{
    const struct evidence *evidence = &advice->evidence;
    struct messages *messages = evidence->study->messages;
    if (shown < advice->findings.count && !evidence->study->query->limit)
        messages_add(messages, SEVERITY_NOTE, "-n %zu shows all the findings",
                     advice->findings.count);
    double mpi_s = 0;
    for (size_t i = 0; i < evidence->calls.count; i++)
        if (!evidence_call(evidence, i)->ends_mpi)
            mpi_s += mean_of(evidence, &evidence_call(evidence, i)->time_s);
    if (advice->findings.count == 0 &&
        mpi_s >= fmax(MUCH_COMMUNICATION * evidence->run_s, LEAST_COST_S))
        messages_add(messages, SEVERITY_NOTE,
                     "%s of the run is in MPI all the same, probably moving data; see `pprof mpi "
                     "--sites`",
                     readable_share(mpi_s / evidence->run_s).text);
    if (advice->findings.count == 0 && evidence->study->sink->for_people)
        name_further_settings(evidence->study);
}

bool report_advice(struct study *study)
{
    struct advice advice = {0};
    struct evidence *evidence = &advice.evidence;
    evidence_gather(evidence, study);
    evidence_add_waits(evidence);
    for (size_t i = 0; i < evidence->calls.count && study->run.size > 1; i++) {
        struct call_evidence *call = evidence_call(evidence, i);
        call->unexplained_s = mean_of(evidence, &call->waited_s);
    }
    double threshold = study->query->threshold;
    double share_s = (threshold > 0 ? threshold : USUAL_THRESHOLD) / 100 * evidence->run_s;
    advice.least_s = fmax(share_s, threshold > 0 ? SHORTEST_S : LEAST_COST_S);
    advice.least_counted_s = fmax(share_s, threshold > 0 ? SHORTEST_S : LEAST_COUNTED_COST_S);
    for (size_t i = 0; i < COUNT_OF(checks) && evidence->ranks.count; i++)
        checks[i](&advice);
    if (advice.findings.count)
        qsort(advice.findings.items, advice.findings.count, sizeof *advice.findings.items,
              compare_costliest_first);

    size_t most = study->query->limit       ? study->query->limit
                  : study->sink->for_people ? FINDINGS_ON_A_PAGE
                                            : SIZE_MAX;
    size_t shown = advice.findings.count < most ? advice.findings.count : most;
    if (study->sink->for_people)
        put_page(&advice, shown);
    else
        put_rows(&advice, shown);
    explain_limits(&advice, shown);
    free(advice.findings.items);
    evidence_free(evidence);
    return true;
}
