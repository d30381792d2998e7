/* The route `source`: the text of a source file, if a report on the run names it. */
#include "pprof/symbols/source_text.h"
#include "pprof/view/digest.h"
#include "pprof/view/routes.h"

static const char *const reports_that_name_files[] = {
    REPORT_ROUTE "mpi?sites&total&keys=file",
    REPORT_ROUTE "samples?lines&keys=file",
    REPORT_ROUTE "heap?by=site&total&keys=file",
    REPORT_ROUTE "advise?keys=file",
};

struct collector {
    struct renderer renderer;
    struct map *paths;
};

static void collect_paths(struct sink *sink, const struct table *table, const char *heading)
{
    (void)heading;
    for (size_t row = 0; row < table_rows(table); row++) {
        const struct cell *cell = table_cell(table, row, 0);
        if (cell->kind == CELL_TEXT && is_source_file(cell->text))
            map_index(((struct collector *)sink)->paths, cell->text, strlen(cell->text));
    }
}

static void collect_no_more(struct sink *sink, const struct table *table)
{
    (void)sink, (void)table;
}

/* A report that fails, as for lack of samples, names nothing. */
static void add_paths_of(const struct served *served, const char *report, struct map *paths)
{
    struct messages unwanted = {0};
    struct collector collector = {{.sink = {.block = collect_paths, .end = collect_no_more},
                                   .stream = stderr,
                                   .messages = &unwanted},
                                  paths};
    struct request request;
    struct digest digest;
    request_parse(&request, report);
    digest_start(&digest, &request, 1, &collector.renderer);
    served->report(served, &request, &digest.renderer);
    digest_free(&digest);
    request_free(&request);
    messages_clear(&unwanted);
}

void list_sources(const struct served *served, struct map *paths)
{
    for (size_t i = 0; i < COUNT_OF(reports_that_name_files); i++)
        add_paths_of(served, reports_that_name_files[i], paths);
}

static bool is_named(const struct served *served, const char *path)
{
    if (served->sources)
        return map_find(served->sources, path, strlen(path)) != NO_INDEX;
    struct map paths = {0};
    bool found = false;
    for (size_t i = 0; !found && i < COUNT_OF(reports_that_name_files); i++) {
        add_paths_of(served, reports_that_name_files[i], &paths);
        found = map_find(&paths, path, strlen(path)) != NO_INDEX;
    }
    map_clear(&paths);
    return found;
}

static void put_source(struct exchange *exchange, const char *path, const char *text,
                       uint64_t modified_ns)
{
    size_t position = 0;
    const struct profile *first = study_next(&exchange->run->study, &position);
    if (first && modified_ns > first->process.started_ns)
        messages_add(&exchange->messages, SEVERITY_WARNING,
                     "%s has changed since the run started, so its lines may have moved", path);
    struct table table = exchange_table(exchange, "source", "file,text");
    TABLE_PUT(&table, text_cell(path), text_cell(text));
    table_finish(&table);
}

void answer_source(struct exchange *exchange)
{
    const char *path = request_value(exchange->request, "file");
    struct buffer text = {0};
    uint64_t modified_ns;
    if (!path || !is_source_file(path) || !is_named(exchange->served, path))
        messages_add(&exchange->messages, SEVERITY_ERROR, "the run names no such source file");
    else if (source_text_read(exchange->run->study.run.store, path, &text, &modified_ns))
        put_source(exchange, path, buffer_text(&text), modified_ns);
    else
        messages_add(&exchange->messages, SEVERITY_ERROR,
                     "cannot read %s; `pprof pack --sources` on the host that has it stores it in "
                     "the run",
                     path);
    buffer_free(&text);
}
