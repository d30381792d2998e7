/* The route `source`: the text of a source file, if a report on the run names it. */
#include <stdlib.h>
#include <sys/stat.h>

#include "lib/format/chunk.h"
#include "pprof/symbols/source_chunks.h"
#include "pprof/util/folder.h"
#include "pprof/view/digest.h"
#include "pprof/view/routes.h"

#define LARGEST_SYMBOLS_FILE ((size_t)256 << 20)

/* A run from elsewhere could name any file of this host. */
static const char *const source_suffixes[] = {
    "c",   "h",   "cc",  "cpp", "cxx", "c++",  "hh",  "hpp", "hxx", "h++", "tcc",
    "tpp", "ipp", "inl", "f",   "for", "ftn",  "fpp", "f77", "f90", "f95", "f03",
    "f08", "inc", "cu",  "cuh", "py",  "java", "s",   "rs",  "jl",  "upc", "hip"};

static const char *const reports_that_name_files[] = {
    REPORT_ROUTE "mpi?sites&total&keys=file",
    REPORT_ROUTE "samples?lines&keys=file",
    REPORT_ROUTE "advise?keys=file",
    REPORT_ROUTE "heap?by=site&total&keys=file",
};

static bool is_source(const char *path)
{
    const char *dot = strrchr(file_name_of(path), '.');
    for (size_t i = 0; dot && i < COUNT_OF(source_suffixes); i++)
        if (strcasecmp(dot + 1, source_suffixes[i]) == 0)
            return true;
    return false;
}

struct collector {
    struct renderer renderer;
    struct map *paths;
};

static void collect_paths(struct sink *sink, const struct table *table, const char *heading)
{
    (void)heading;
    for (size_t row = 0; row < table_rows(table); row++) {
        const struct cell *cell = table_cell(table, row, 0);
        if (cell->kind == CELL_TEXT && is_source(cell->text))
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

static bool read_packed(struct exchange *exchange, const char *path, struct buffer *text)
{
    struct buffer symbols = {0};
    buffer_append_file(&symbols,
                       folder_join(exchange->run->study.run.store, SYMBOLS_FILE, &exchange->pool),
                       LARGEST_SYMBOLS_FILE);
    struct cursor file = buffer_cursor(&symbols);
    struct chunk chunk;
    bool found = false;
    for (enum scan_result result; !found && (result = chunk_scan(&file, &chunk)) != SCAN_END;) {
        if (result != SCAN_CHUNK || chunk.header.kind != CHUNK_SOURCE || !chunk_is_intact(&chunk))
            continue;
        struct cursor name = decode_bytes(&chunk.payload);
        found = cursor_left(&name) == strlen(path) && memcmp(name.at, path, strlen(path)) == 0;
        decode_uint(&chunk.payload);
        struct cursor content = decode_bytes(&chunk.payload);
        if (found)
            buffer_append(text, content.at, cursor_left(&content));
    }
    buffer_free(&symbols);
    return found;
}

static bool read_from_disk(struct exchange *exchange, const char *path, struct buffer *text)
{
    char *target = path[0] == '/' ? realpath(path, NULL) : NULL;
    struct stat status;
    bool found = target && is_source(target) && stat(target, &status) == 0 &&
                 S_ISREG(status.st_mode) && buffer_append_file(text, target, LARGEST_PACKED_SOURCE);
    free(target);
    if (!found)
        return FAIL(&exchange->messages,
                    "cannot read %s; `pprof pack --sources` on the host that has it stores it in "
                    "the run",
                    path);
    size_t position = 0;
    const struct profile *first = study_next(&exchange->run->study, &position);
    if (first && (uint64_t)status.st_mtim.tv_sec > first->process.started_ns / 1000000000)
        messages_add(&exchange->messages, SEVERITY_WARNING,
                     "%s has changed since the run started, so its lines may have moved", path);
    return true;
}

void answer_source(struct exchange *exchange)
{
    const char *path = request_value(exchange->request, "file");
    struct buffer text = {0};
    if (!path || !is_source(path) || !is_named(exchange->served, path)) {
        messages_add(&exchange->messages, SEVERITY_ERROR, "the run names no such source file");
    } else if (read_packed(exchange, path, &text) || read_from_disk(exchange, path, &text)) {
        struct table table = exchange_table(exchange, "source", "file,text");
        TABLE_PUT(&table, text_cell(path), text_cell(buffer_text(&text)));
        table_finish(&table);
    }
    buffer_free(&text);
}
