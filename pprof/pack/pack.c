#include "pprof/pack/pack.h"

#include <errno.h>
#include <unistd.h>

#include "pprof/analysis/pass.h"
#include "pprof/heap/places.h"
#include "pprof/sample/reports.h"
#include "pprof/source/subject.h"
#include "pprof/util/folder.h"

static const struct column columns[] = {
    COLUMN("resolved", "Addresses\nresolved", UNIT_COUNT),
    COLUMN("unresolved", "Not\nresolved", UNIT_COUNT),
    COLUMN("sources", "Sources\nstored", UNIT_COUNT),
    COLUMN("missing_sources", "Sources\nnot found", UNIT_COUNT),
    COLUMN("run", "Run", UNIT_TEXT, .label = true),
};

/* `problems` may be NULL. */
static void resolve_known_sites(struct study *study, struct messages *problems)
{
    for (uint32_t site = 0; site < study->run.catalog.sites.count; site++) {
        const char *problem = study_resolve(study, site)->problem;
        if (problem && problems)
            messages_add(problems, SEVERITY_NOTE, "%s", problem);
    }
    heap_resolve_stacks(study, problems);
    samples_resolve_all(study, problems);
}

static void resolve_every_site(struct study *study, struct messages *problems)
{
    study_read_remaining(study);
    resolve_known_sites(study, problems);
}

bool report_pack(struct study *study)
{
    if (run_is_imported(&study->run) || run_is_converted(&study->run)) {
        messages_add(study->messages, SEVERITY_NOTE,
                     "%s files hold names rather than addresses, so there is nothing to pack",
                     run_is_imported(&study->run) ? "TAU's" : "other tools'");
        struct table empty = study_table(study, columns, COUNT_OF(columns));
        table_finish(&empty);
        return true;
    }
    study_survey(study);
    resolve_every_site(study, study->messages);
    struct pack_totals totals = {0};
    if (!symbols_pack(study_symbols(study), study->query->sources, &totals) ||
        !source_pack(study, study->query->sources, &totals))
        return FAIL(study->messages, "cannot write to %s: %s; pack a copy of the run instead",
                    study->run.folder, strerror(errno));
    struct table table = study_table(study, columns, COUNT_OF(columns));
    TABLE_PUT(&table, count_cell(totals.resolved), count_cell(totals.unresolved),
              count_cell(totals.sources), count_cell(totals.missing_sources),
              text_cell(study->run.folder));
    table_finish(&table);
    return true;
}

void pack_quietly(struct study *study)
{
    if (run_is_imported(&study->run) || run_is_converted(&study->run) ||
        access(study->run.folder, W_OK) != 0)
        return;
    const char *file = folder_join(study->run.folder, SYMBOLS_FILE, &study->pool);
    struct pack_totals totals;
    if (access(file, F_OK) != 0) {
        resolve_known_sites(study, NULL);
        if (study->symbols)
            symbols_pack(study->symbols, false, &totals);
        /* Without the binaries nothing is stored, and every report would read all ranks again. */
        if (study->run.catalog.sites.count == 0 || access(file, F_OK) == 0)
            resolve_every_site(study, NULL);
    }
    if (study->symbols)
        symbols_pack(study->symbols, false, &totals);
}
